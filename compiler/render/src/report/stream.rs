//! JSON that is written as it is made. A trace in ITF is far larger than the trace itself, and is
//! written after the memory limit has ceased to apply.

use serde_json::Value;

pub(super) enum Stream<'a> {
    Whole(Value),
    /// Without line breaks.
    Line(Value),
    /// An object that has some fields already, and one more to come.
    Object(Value, &'static str, Box<Stream<'a>>),
    Array(Box<dyn Iterator<Item = Stream<'a>> + 'a>),
}

impl<'a> Stream<'a> {
    pub fn array(items: impl Iterator<Item = Stream<'a>> + 'a) -> Box<Self> {
        Box::new(Stream::Array(Box::new(items)))
    }

    pub fn write(self, write: &mut dyn FnMut(&str)) {
        self.write_at("\n", write);
        write("\n");
    }

    /// `margin` is the line break and the spaces that start each further line.
    fn write_at(self, margin: &str, write: &mut dyn FnMut(&str)) {
        let inner = format!("{margin}  ");
        match self {
            Stream::Whole(value) => write(&format!("{value:#}").replace('\n', margin)),
            Stream::Line(value) => write(&value.to_string()),
            Stream::Object(start, key, last) => {
                write("{");
                for (key, value) in start.as_object().into_iter().flatten() {
                    let field = format!("\n{}: {value:#},", Value::from(key.as_str()));
                    write(&field.replace('\n', &inner));
                }
                write(&format!("{inner}\"{key}\": "));
                last.write_at(&inner, write);
                write(&format!("{margin}}}"));
            }
            Stream::Array(items) => {
                let mut is_empty = true;
                for item in items {
                    write(if is_empty { "[" } else { "," });
                    write(&inner);
                    item.write_at(&inner, write);
                    is_empty = false;
                }
                write(&if is_empty { "[]".to_owned() } else { format!("{margin}]") });
            }
        }
    }
}
