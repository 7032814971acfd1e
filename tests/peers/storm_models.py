"""Seeded specifications for the comparison with Storm. None can fault."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random

SIZES = {"x": 4, "y": 3, "z": 5}
WORLD = list(SIZES)
RESERVED_WORDS = Path(__file__).with_name("reserved_words.txt").read_text().partition("\n")[2].split()


@dataclass
class Writer:
    """Writes random expressions and statements."""

    dice: Random
    may_choose: bool
    lets: int = 0

    def number(self, names: list[str], depth: int = 2) -> str:
        pick = self.dice.choice
        if depth == 0 or self.dice.random() < 0.3:
            return pick([*names, *names, str(self.dice.randint(0, 3))])
        a, b = self.number(names, depth - 1), self.number(names, depth - 1)
        return pick(
            [
                f"({a} + {b})",
                f"({a} + 1)",
                f"({a} - {b})",
                f"({a} * {b})",
                f"abs({a} - {b})",
                f"min({a}, {b})",
                f"max({a}, {b})",
                f"(({a} - 2) div (2 * {b} - 3))",
                f"(({a} - 2) mod (2 * {b} - 3))",
                f"round(({a} - 3) / 2)",
                f"floor({a} / 4)",
                f"((({a} mod 5 - 2) * 2000000011 * 48271 + {b} mod 3) mod 11)",
                f"(({a} mod 5 * 3000000019) div ({b} mod 3 + 1) mod 7)",
                f"min({a} mod 5 * 3000000019, 3)",
                f"(floor(({a} mod 5 - 2) * 3000000019 / 4) mod 7)",
                f"(if {self.condition(names, 0)} {{ {a} }} else {{ {b} }})",
            ]
        )

    def condition(self, names: list[str], depth: int = 1) -> str:
        pick = self.dice.choice
        if depth > 0 and self.dice.random() < 0.4:
            a, b = self.condition(names, depth - 1), self.condition(names, depth - 1)
            return f"({a} {pick(['and', 'or', '->', '<->'])} {b})"
        return f"{pick(names)} {pick(['==', '!=', '<', '>='])} {pick([*names, '1', '1', '2', '2'])}"

    def block(self, names: list[str], effects: list[str], depth: int) -> str:
        count = self.dice.randint(1, 2)
        return "{ " + " ".join(self.statement(names, effects, depth) for _ in range(count)) + " }"

    def statement(self, names: list[str], effects: list[str], depth: int) -> str:
        """`effects` are the variables that it may write, or whole statements."""
        kinds = ["effect", "if", "random", "random", "weighted"]
        kinds += ["choose", "maybe"] if self.may_choose else []
        kind = self.dice.choice(kinds) if depth > 0 else "effect"
        if kind == "effect":
            effect = self.dice.choice(effects)
            if effect.endswith(";"):
                return effect
            if self.may_choose and self.dice.random() < 0.05:
                return f"{effect} := any;"
            return f"{effect} := {self.number(names)} mod {SIZES.get(effect, 3)};"
        a, b, c = (self.block(names, effects, depth - 1) for _ in range(3))
        if kind == "if":
            return f"if {self.condition(names)} {a} else {b}"
        if kind == "choose":
            return f"choose {{ {self.condition(names)} => {a} {self.condition(names)} => {b} else => {c} }}"
        if kind == "maybe":
            return f"maybe {a}"
        if kind == "random":
            return f"random {{ 0.{self.dice.randint(1, 6)} => {a} 1 / 3 => {b} else => {{}} }}"
        # The weight is read before its variables may change, and can be zero.
        self.lets += 1
        name = f"w{self.lets}"
        return f"let {name} = ({self.number(names, 1)} mod 4) / 4; {c[1:-1]} random {{ {name} => {a} else => {b} }}"

    def ending(self) -> str:
        """A way for the world to stop, so that few probabilities are 0 or 1."""
        condition, tenths = self.condition(WORLD), self.dice.randint(1, 3)
        return f"if {condition} {{ random {{ 0.{tenths} => {{ live := false; }} else => {{}} }} }}"


def probability_model(seed: int) -> str:
    """Choices and draws in any order, with events, the past, memory and an unreliable percept."""
    dice = Random(seed)
    writer = Writer(dice, may_choose=seed % 5 != 0)
    names = [*WORLD, "before(x)", "level"]
    first = "any; init x != y + 1" if seed % 4 == 0 else dice.choice(["0", "1", "any", "level"])
    event = (
        f"{'urgent ' * (seed % 2)}event stir when live and {writer.condition(WORLD)} {writer.block(WORLD, WORLD, 1)}"
    )
    mind = ["x", "memo", "level", "(if observed(y == 1) { 1 } else { 0 })"]
    goals = [
        f"live and x == {dice.randint(0, 3)} and z == {dice.randint(1, 4)}",
        f"not live and {writer.condition(WORLD)}",
        f"bot.performs(left) and previously(y == {dice.randint(0, 2)}) and z > 0",
        f"not live and once(z == {dice.randint(1, 4)})",
    ]
    dice.shuffle(goals)
    paths = [
        f"eventually({goals[0]})",
        f"eventually({goals[1]}, {dice.randint(0, 6)})",
        f"always(not ({goals[2]}))",
        f"(z != {dice.randint(1, 4)} or y == 0) until ({goals[3]})",
    ]
    reward = f"before(x) + (if {writer.condition(WORLD)} {{ 0.5 }} else {{ 0 }})"
    terms = [("P", path) for path in paths] + [("E", f"{reward}, {end}") for end in ("not live or z == 4", "3")]
    queries = (
        f"query {op}_{at}: {kind}{op}({rest});" for at, (kind, rest) in enumerate(terms) for op in ("min", "max")
    )
    return f"""
param level: 1..2;
world {{
  var live: bool = true;
  var x: 0..3 = {first};
  var y: 0..2 = {dice.randint(0, 2)};
  var z: 0..4 = 0;
  {event if seed % 3 == 1 and writer.may_choose else ""}
  every tick {{ if live {{ {writer.statement(names, WORLD, 2)} {writer.ending()} }} }}
}}
agent bot {{
  sees x;
  sees y { ({1: "unreliably", 2: "unreliably 0.8"}.get(seed % 7, "when z < 3")) };
  var memo: 0..2 = 0;
  action left when live {writer.block(WORLD, WORLD, 1)}
  action right when live and {writer.condition(WORLD)} {writer.block(WORLD, WORLD, 1)}
  program {{ {writer.statement(mind, ["memo", "do left;", "do right;"], 2)} }}
}}
""" + "\n".join(queries)


def edge_model(seed: int) -> str:
    """Types of one value, a wide `let`, and a share of the reserved words as names."""
    dice, words = Random(seed), RESERVED_WORDS[seed % 4 :: 4]
    value, factor = dice.choice([-2, 0, 3]), dice.choice([48271, 2000000011])
    return f"""
type One = {{only}};
world {{
  var lone: {value}..{value} = any;
  var unit[i: One]: One = only;
  var seed: 0..99999 = {dice.randint(90000, 99999)};
  var ticks: 0..3 = 0;
  {" ".join(f"var {word}: bool = false;" for word in words)}
  every tick {{
    if ticks < 3 {{
      let product = seed * {factor} + lone;
      ticks := ticks + 1;
      lone := any;
      random {{ 0.5 => {{ seed := product mod 100000; }} else => {{ {words[0]} := true; }} }}
      {" ".join(f"{word} := {earlier};" for earlier, word in pairwise(words))}
    }}
  }}
}}
agent member[i: 1..1] {{
  sees lone unreliably;
  action put(to: One) {{ unit[to] := to; }}
  program {{ if observed(lone == {value}) {{ do put(only); }} }}
}}
query odd: Pmax(eventually(ticks == 3 and seed mod 7 < 3 and member[1].performs(put(only))));
query named: Pmin(eventually({words[-1]} and unit[only] == only, 2));
"""


def intention_models(seed: int) -> tuple[str, str]:
    """A world of chance with an actor that has memory, and its twin without an `intention`.

    The twin starts wherever its params say, and its actor has every alternative if `free`.
    """
    dice = Random(seed)
    writer = Writer(dice, may_choose=False)
    guard, mind = writer.condition(WORLD), [*WORLD, "memo"]
    tick = f"{writer.statement(WORLD, WORLD, 1)} {writer.ending()}"
    effects = [writer.block(WORLD, WORLD, 1) for _ in range(2)]
    program = f"""
    {writer.statement(mind, ["memo"], 1)}
    if not live {{ }} else if {writer.condition(mind)} {{ do left; }}
    else if {guard} {{ random {{ 0.75 => {{ do right; }} else => {{}} }} }}"""

    def model(live: str, start: list[str], decide: str) -> str:
        return f"""
world {{
  var live: bool = {live};
  var x: 0..3 = {start[0]};
  var y: 0..2 = {start[1]};
  var z: 0..4 = {start[2]};
  every tick {{ if live {{ {tick} }} }}
}}
agent bot {{
  sees live, x, y, z;
  var memo: 0..2 = {start[3]};
  action left when live {effects[0]}
  action right when live and {guard} {effects[1]}
  program {{ {decide} }}
}}
"""

    free = f"choose {{ true => {{}} live => {{ do left; }} live and {guard} => {{ do right; }} }}"
    params = "param free: bool; param live0: bool; param x0: 0..3; param y0: 0..2; param z0: 0..4; param memo0: 0..2;"
    twin = model("live0", ["x0", "y0", "z0", "memo0"], f"if free {{ {free} }} else {{ {program} }}")
    return model("true", ["1", "0", "2", "0"], program), params + twin


def prism_model(seed: int) -> tuple[str, str]:
    """A PRISM model with overlapping and synchronised commands, a renamed module and rewards, and its properties."""
    dice = Random(seed)
    pick = dice.choice

    def condition() -> str:
        tests = (
            f"{pick(['x', 'x', 'y', 'z', 'g', 'gap'])} {pick(['=', '!=', '<', '>='])} {pick('0112y')}" for _ in "ab"
        )
        return pick([" & ", " | ", " => "]).join(f"({test})" for test in tests)

    def update(own: str, action: str) -> str:
        value = pick([f"mod({own} + 1, 3)", "y", "min(x + z, 2)", "g", "(x > y ? 0 : 2)", "floor(gap / 2)"])
        return f"({own}' = {value})" + (
            f" & (g' = {pick([own, '2 - g'])})" if not action and dice.random() < 0.4 else ""
        )

    def module(name: str, own: str) -> str:
        commands = ""
        for action in ["a", *(pick(["", "", "a", "b"]) for _ in range(dice.randint(2, 4)))]:
            first, second = update(own, action), update(own, action)
            body = pick([first, f"p : {first} + 1 - p : {second}", f"(x + 1) / 4 : {first} + (3 - x) / 4 : {second}"])
            commands += f"  [{action}] {condition()} -> {body};\n"
        return f"module {name}\n  {own} : [0..2] init {dice.randint(0, 2)};\n{commands}endmodule\n"

    model = f"""{"dtmc" if seed % 2 else "mdp"}
const double p = 0.3;
global g : [0..2];
formula gap = max(x - z, z - x);
{module("one", "x")}module two = one [x = y, y = x, b = c] endmodule
{module("three", "z")}rewards "cost"
  {condition()} : 1.5;
  [a] true : z;
endrewards
rewards "moves"
  [] {condition()} : x;
  [a] true : 1 + z;
endrewards
"""
    goal = f"x = {dice.randint(0, 2)} & z = {dice.randint(0, 2)} & y != g"
    model += f'label "goal" = {goal};\nlabel "stay" = {condition()};\nlabel "end" = x = 2 | {goal};\n'
    paths = ['F "goal"', 'F<=3 "goal"', '"stay" U "goal"', 'G !"goal"', '"stay" U<=4 "goal"']
    # In a deadlock PRISM earns the state's reward and Storm does not, so only moves are summed over a time.
    asked = [("P", path) for path in paths] + [('R{"cost"}', 'F "end"'), ('R{"moves"}', "C<=4")]
    extremes = [""] if seed % 2 else ["min", "max"]
    return model, "".join(
        f'"q{at}{op}": {kind}{op}=? [ {path} ];\n' for at, (kind, path) in enumerate(asked) for op in extremes
    )
