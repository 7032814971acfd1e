//! Diagnostics as data. Code that finds a mistake states its facts, and one table words them.

/// Declares an enum of facts, and the method that puts each variant into words.
///
/// An entry gives its code and message, then calls on the result. A text among their arguments is a
/// format string over the facts. A `label` that names no place goes where the method is told.
///
/// ```
/// use agentc_base::{Diagnostic, Span, diagnostics};
///
/// diagnostics! {
///     enum Mistake<'a>: fn at(span: Span) -> Diagnostic;
///     Twice { name: &'a str, first: Span } => DeclaredTwice("`{name}` is declared twice")
///         .label("declared again here").label(first, "first declared here").help("rename one `{name}`");
/// }
///
/// let error = Mistake::Twice { name: "x", first: Span::default() }.at(Span::default());
/// assert_eq!((error.message.as_str(), error.labels.len()), ("`x` is declared twice", 2));
/// ```
#[macro_export]
macro_rules! diagnostics {
    (
        $(#[$doc:meta])* $vis:vis enum $name:ident $(<$($life:lifetime),*>)?:
        fn $method:ident($($at:ident: $place:ty)?) -> $out:ty;
        $($entries:tt)*
    ) => {
        $crate::diagnostics! {
            @table [$(#[$doc])*] $vis $name [$($($life),*)?] $method [$($at: $place)?] [$($at)?] $out;
            $($entries)*
        }
    };
    (
        @table [$($doc:tt)*] $vis:vis $name:ident [$($life:tt)*] $method:ident [$($place:tt)*] $at:tt $out:ty;
        $(
            $(#[$note:meta])* $variant:ident $({ $($fact:ident: $ty:ty),* })? =>
            $code:ident($($message:tt)*) $(.$part:ident $words:tt)*;
        )*
    ) => {
        $($doc)*
        $vis enum $name<$($life)*> { $($(#[$note])* $variant $({ $($fact: $ty),* })?),* }

        impl<$($life)*> $name<$($life)*> {
            $vis fn $method(self, $($place)*) -> $out {
                match self {$(
                    Self::$variant $({ $($fact),* })? => {
                        let worded = <$out>::new($crate::Code::$code, format!($($message)*));
                        $(let worded = $crate::diagnostics!(@part worded $at $part $words);)*
                        worded
                    }
                )*}
            }
        }
    };
    (@part $it:ident [$at:ident] label($text:literal $($rest:tt)*)) => {
        $it.label($at, format!($text $($rest)*))
    };
    (@part $it:ident $at:tt label($place:expr, $text:literal $($rest:tt)*)) => {
        $it.label($place, format!($text $($rest)*))
    };
    (@part $it:ident $at:tt help($text:literal $($rest:tt)*)) => {
        $it.help(format!($text $($rest)*))
    };
    (@part $it:ident $at:tt $part:ident $arguments:tt) => { $it.$part $arguments };
}
