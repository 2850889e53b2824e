"""Turns inline PTX into C++, for the few instructions that the tests use."""

import re
from typing import Optional

STRING = r'"(?:[^"\\]|\\.)*"'
STATEMENT = re.compile(
    rf'\basm\s*(?:volatile\s*)?\(((?:\s*{STRING})+)'
    rf'((?:[^;"]|{STRING})*)\)\s*;')
OPERAND = re.compile(r'"([=+]?)[rl]"\s*(?=\()')
TYPES = {"s32": "int", "u32": "unsigned", "b32": "unsigned",
         "u64": "uint64_t", "pred": "bool"}
# By the mnemonic without its type and its memory's space, order and cache.
# {0} is the first operand, an address stands for its cell, Ptx for the type.
INSTRUCTIONS = {
    "mov": "{0} = decltype(+{0})({1})",
    "ld": "{0} = {1}",
    "st": "{0} = {1}",
    "add": "{0} = decltype(+{0})(Ptx({1}) + Ptx({2}))",
    "xor": "{0} = {1} ^ {2}",
    "mad.lo": "{0} = Ptx({1}) * Ptx({2}) + Ptx({3})",
    "setp.lt": "{0} = Ptx({1}) < Ptx({2})",
    "atom.add": "{0} = atomicAdd(&{1}, {2})",
    "red.add": "atomicAdd(&{0}, {1})",
    "add.cc":
        "executor::carry = __builtin_add_overflow(Ptx({1}), Ptx({2}), &{0})",
    "addc": "{0} = {1} + {2} + executor::carry",
}
IGNORED = {"global", "volatile", "relaxed", "acquire", "gpu", "cg"}


def translate_instruction(text: str) -> Optional[str]:
    guard = ""
    if text.startswith("@"):
        guard, text = text[1:].split(None, 1)
    mnemonic, _, rest = text.partition(" ")
    if mnemonic == ".reg":
        kind, names = rest.split(None, 1)
        names = re.sub(r"(\w+)<(\d+)>", lambda series: ", ".join(
            f"{series[1]}{each}" for each in range(int(series[2]))), names)
        return f"{TYPES[kind[1:]]} {names};"
    *words, kind = [each for each in mnemonic.split(".")
                    if each not in IGNORED]
    if ".".join(words) not in INSTRUCTIONS or "%%" in rest:
        return None
    operands = [re.sub(r"\[(.*?)(\+\d+)?\]", r"(*(Ptx *)((char *)\1\2))",
                       each.strip()) for each in rest.split(",")]
    code = INSTRUCTIONS[".".join(words)].format(*operands)
    return (f"if ({guard or 'true'}) {{ using Ptx = {TYPES[kind]}; {code}; }}"
            .replace("%", "operand"))


def parenthesized(text: str) -> str:
    depth = 0
    for index, letter in enumerate(text):
        depth += (letter == "(") - (letter == ")")
        if depth == 0:
            return text[:index + 1]
    raise ValueError(f"an operand has no end: {text}")


def translate_statement(statement: re.Match[str]) -> str:
    ptx = "".join(each[1:-1] for each in re.findall(STRING, statement[1]))
    ptx = re.sub(r"/\*.*?\*/|[{}]|\\[nt]", " ", ptx)
    lines = [translate_instruction(each.strip())
             for each in ptx.split(";") if each.strip()]
    if None in lines:
        return statement[0]
    body = " ".join(filter(None, lines))
    operands = list(OPERAND.finditer(statement[2]))
    parameters = ", ".join(f"auto {'&' * bool(each[1])}operand{number}"
                           for number, each in enumerate(operands))
    arguments = ", ".join(parenthesized(statement[2][each.end():])
                          for each in operands).replace("\n", " ")
    return (f"([]({parameters}) {{ {body} }})({arguments});"
            + "\n" * statement[0].count("\n"))


def translate(text: str) -> str:
    """Keeps the line numbers, and the statements with other instructions."""
    return STATEMENT.sub(translate_statement, text)
