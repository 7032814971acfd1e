//! Random texts that follow the grammar, with random white space and comments between tokens.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The alternatives of each rule, the shallowest first. A capitalised word names a rule.
fn alternatives(rule: &str) -> Option<&'static [&'static str]> {
    Some(match rule {
        "File" => &["Item Item Item"],
        "Item" => &[
            "import std . Name ;",
            "import \"a\\\"//b\" ;",
            "const Name = ( Expr ) ;",
            "type Name = Type ;",
            "param Name : Type ;",
            "def Name Parameters = Expr ;",
            "def Name ( self , Name : Type ) = Expr ;",
            "procedure Name Parameters Block",
            "world { Members }",
            "agent Name { Members }",
            "fair interleaved agent Name [ Name : Type ] { Members }",
            "fairness Expr When ;",
            "check Name : Expr ;",
            "intention Name { Name : List ; Name : Expr ; }",
            "log Name { Name : \"A\" , \"B\" from 1 after - 1 { \"L\" => Expr , \"R\" => Name , } ; }",
        ],
        "Members" => &["", "Member", "Member Member Members"],
        "Member" => &[
            "init Expr ;",
            "var Name [ Name : Type , Name : Type ] : Type = any ;",
            "var Name : Type = ( Expr ) ;",
            "fair event Name Parameters When Block",
            "every tick Block",
            "program Block",
            "sees Name , Name [ Name : Type , Expr ] , Name ( ) noisily When ;",
            "believes ( Name : Type ) Expr When ;",
            "intends Expr When ;",
            "behaviour Name Parameters : Expr ;",
            "behaviour Name when Expr do Call after Sum .. , Call after Sum .. Sum ;",
            "request Call When ;",
            "plan Name When { test ( Expr ) ; await not Expr ; achieve Call until Expr unless Expr ; Statements }",
            "def Name = Expr ;",
        ],
        "Block" => &["{ Statements }"],
        "Statements" => &["", "Statement", "Statement Statement Statements"],
        "Statement" => &[
            "Name := any ;",
            "Name [ List ] := Expr ;",
            "let Name = Expr ;",
            "Call ;",
            "do Call ;",
            "if Expr Block",
            "if Expr Block else if Expr Block else Block",
            "for Name in Domain Block",
            "maybe Block",
            "choose { Expr => Block , Expr => Block else => Block }",
            "random { Expr => Block }",
            "choose Name in Domain where Expr Block else Block",
            "parallel Block and Block and Block",
        ],
        "Parameters" => &["", "( )", "( Name : Type , Name : Type , )"],
        "When" => &["", "when Expr"],
        "Call" => &["Name", "Name ( List )"],
        "List" => &["Expr", "Expr ,", "Expr , Expr , List"],
        "Type" => &["Name", "Sum .. Sum", "{ Name , Name }"],
        "Domain" => &["Name", "Sum .. Sum", "{ List }", "{ }"],
        "Expr" => &[
            "Unary",
            "Unary",
            "Unary and Expr",
            "Unary or Expr",
            "Unary -> Expr",
            "Unary <-> Expr",
        ],
        "Unary" => &[
            "Sum",
            "Sum",
            "Sum <= Sum",
            "Sum < Sum",
            "Sum in Domain",
            "not Unary",
            "AG Unary",
            "[ Path ] Unary",
            "< Path > Unary",
            "( Unary since Unary )",
            "Name @ ( Sum )",
        ],
        "Sum" => &[
            "Atom",
            "Atom",
            "Atom",
            "Atom - Sum",
            "Atom * Sum",
            "Atom / Sum",
            "Atom mod Sum",
            "- Sum",
        ],
        "Atom" => &[
            "Name",
            "Name",
            "12",
            "0.5",
            "true",
            "Atom . Name",
            "Name ( List )",
            "Name [ List ]",
            "( Expr )",
            "if Expr { Expr } else if Expr { Expr } else { Expr }",
            "forall Name in Domain { Expr }",
            "exists Name < Sum { Expr }",
        ],
        "Path" => &["act", "any *", "( Path ) *", "obs ; Path", "inf | Path"],
        "Name" => &["x", "food", "鼠", "a_name_that_is_long_enough_to_fill_lines"],
        _ => return None,
    })
}

/// Two layouts of the same tokens: one line with single spaces, and one at random.
pub(super) fn texts(seed: u64) -> (String, String) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut tokens = Vec::new();
    let depth = random.gen_range(4..11);
    expand("File", depth, &mut random, &mut tokens);
    let (breaks, comments) = (random.gen_range(0.0..0.4), random.gen_range(-0.1..0.2_f64).max(0.0));
    let mut text = String::new();
    for (number, token) in tokens.iter().chain([&""]).enumerate() {
        loop {
            let spaces: &[_] = if random.gen_bool(breaks) {
                &["\n", "\n   ", "\n\n\n", "\r\n"]
            } else {
                &[" ", " \t"]
            };
            text += spaces.choose(&mut random).unwrap();
            if !random.gen_bool(comments) {
                break;
            }
            let forms = ["// N\n", "/// N\n", "/* N */", "/* N\n  more */"];
            text += &forms.choose(&mut random).unwrap().replace('N', &number.to_string());
        }
        text += token;
    }
    (tokens.join(" "), text)
}

fn expand(word: &'static str, depth: u32, random: &mut ChaCha8Rng, tokens: &mut Vec<&'static str>) {
    let Some(all) = alternatives(word) else { return tokens.push(word) };
    let chosen = if depth == 0 && word != "Name" { all[0] } else { all.choose(random).unwrap() };
    for part in chosen.split_whitespace() {
        expand(part, depth.saturating_sub(1), random, tokens);
    }
}
