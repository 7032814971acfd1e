//! The whole of each message of the front end, beside its source. Each line of `mistakes.txt` is a
//! specification, which follows [`LAB`].

use crate::support::Folder;

const LAB: &str = "type Place = {left, right}; const N = 3; param swap: bool;
world { var lit: bool = true; var gap: 0..N = 0; var food[p: Place]: bool = false; event flip {} }";

#[test]
fn each_mistake_is_explained() {
    let (folder, mut shown) = (Folder::with(&[]), String::new());
    for line in include_str!("mistakes.txt").lines() {
        if line.starts_with('#') {
            shown += &format!("{line}\n\n");
            continue;
        }
        folder.write("main.agent", format!("{LAB}\n{line}\n"));
        let messages = folder.run(&["compile", "main.agent"]).stderr;
        assert!(!messages.is_empty(), "nothing is said of {line}");
        shown += &format!("{}\n\n", messages.trim_end());
    }
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("mistakes", shown);
    });
}
