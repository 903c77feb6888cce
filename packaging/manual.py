#!/usr/bin/env python3
"""Writes a program's manual page, and its completions for bash, zsh and fish, from the
declarations of its flags.

Usage: manual.py PROGRAM MANUAL BASH ZSH FISH
"""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Entry:
    """A flag, or an argument if it has no names."""

    names: list[str]
    value: str
    required: bool
    repeats: bool
    text: str

    @property
    def term(self) -> str:
        return f"{', '.join(self.names)} {self.value}".strip() + ("..." if self.repeats else "")


@dataclass
class Command:
    words: list[str]
    summary: str
    footer: str
    entries: list[Entry]
    children: list["Command"]

    @property
    def usage(self) -> str:
        needed = [e.term.split(", ")[-1] for e in self.entries if e.required and e.names]
        arguments = [e.term if e.required else f"[{e.term}]" for e in self.entries if not e.names]
        rest = ["COMMAND"] if self.children else arguments
        return " ".join([*self.words, *needed, "[OPTIONS]", *rest])

    def walk(self) -> Iterator["Command"]:
        yield self
        for child in self.children:
            yield from child.walk()


def command_from(declared: dict[str, Any], parents: list[str]) -> Command:
    words = [*parents, declared["name"]]
    entries = [Entry(**flag) for flag in declared["flags"]]
    children = [command_from(child, words) for child in declared["children"]]
    return Command(words, declared["summary"], declared["footer"], entries, children)


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def roff(text: str) -> str:
    for plain, escaped in zip("\\-'`^", ["\\e", "\\-", "\\(aq", "\\(ga", "\\(ha"], strict=True):
        text = text.replace(plain, escaped)
    return re.sub(r"^\.", r"\\&.", text, flags=re.M)


def manual(program: Command, version: str) -> Iterator[str]:
    name = program.words[0]
    yield f'.TH {name.upper()} 1 "" "{version}"\n.ad l\n.nh'
    yield f".SH NAME\n{roff(name)} \\- {roff(program.summary)}\n.SH SYNOPSIS\n.nf"
    yield from (
        roff(command.usage)
        for command in program.walk()
        if command is program or not command.children
    )
    yield ".fi"
    for command in program.walk():
        if command is program:
            yield ".SH OPTIONS"
        else:
            yield f".SH {roff(' '.join(command.words).upper())}\n{roff(command.summary)}."
        for entry in command.entries:
            if command is program or "--help" not in entry.names:
                yield f".TP\n\\fB{roff(entry.term)}\\fR\n{roff(entry.text)}"
        yield f".PP\n.nf\n{roff(command.footer)}\n.fi"
    other = "fsig\\-bench" if name == "fsig" else "fsig"
    yield f".SH SEE ALSO\n.BR {other} (1),\nand the guides in the folder\n.IR share/doc/fsig ."


def find_command(program: Command, words: str) -> str:
    """Shell code that follows the words typed so far down the tree of subcommands."""
    paths = "|".join(shlex.quote(" ".join(command.words)) for command in program.walk())
    return f"""    local word found={program.words[0]}
    for word in {words}; do
        case "$found $word" in {paths}) found+=" $word" ;; esac
    done"""


def bash(program: Command) -> Iterator[str]:
    function = "_" + program.words[0].replace("-", "_")
    yield f"{function}() {{"
    yield find_command(program, '"${COMP_WORDS[@]:1:COMP_CWORD-1}"')
    yield "    local flags commands\n    case $found in"
    for command in program.walk():
        flags = " ".join(flag for entry in command.entries for flag in entry.names)
        children = " ".join(child.words[-1] for child in command.children)
        yield f"    '{' '.join(command.words)}') flags='{flags}' commands='{children}' ;;"
    yield """    esac
    [[ $2 == -* ]] && commands=$flags
    mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$2")
}"""
    yield f"complete -o default -F {function} {program.words[0]}"


def zsh(program: Command) -> Iterator[str]:
    yield f"#compdef {program.words[0]}"
    yield find_command(program, "${words[2,CURRENT-1]}")
    yield "    local -a flags commands\n    case $found in"
    for command in program.walk():
        flags = [f"{flag}:{entry.text}" for entry in command.entries for flag in entry.names]
        children = [f"{child.words[-1]}:{child.summary}" for child in command.children]
        yield f"    '{' '.join(command.words)}')"
        yield f"        flags=({shlex.join(flags)})\n        commands=({shlex.join(children)}) ;;"
    yield """    esac
    if [[ $PREFIX == -* ]]; then
        _describe flag flags
    else
        _describe command commands || _files
    fi"""


def fish(program: Command) -> Iterator[str]:
    for command in program.walk():
        tests = [f"__fish_seen_subcommand_from {word}" for word in command.words[1:]]
        # `verify` is a command of its own, and one of `log` too.
        others = [
            c.words[-1] for c in program.children if c.children and c.words != command.words[:2]
        ]
        if others := others + [child.words[-1] for child in command.children]:
            tests.append(f"not __fish_seen_subcommand_from {' '.join(others)}")
        start = f"complete -c {program.words[0]} -n {shlex.quote('; and '.join(tests) or 'true')}"
        for child in command.children:
            yield f"{start} -f -a {child.words[-1]} -d {shlex.quote(child.summary)}"
        for entry in command.entries:
            names = [f"-l {n[2:]}" if n[1] == "-" else f"-s {n[1]}" for n in entry.names]
            if names:
                value = " -r" if entry.value else ""
                yield f"{start} {' '.join(names)}{value} -d {shlex.quote(entry.text)}"


def main(path: str, *outputs: str) -> None:
    path = str(Path(path).resolve())
    program = command_from(json.loads(output_of(path, "--declarations")), [])
    version = output_of(path, "--version").strip()
    texts = [manual(program, version), bash(program), zsh(program), fish(program)]
    for output, lines in zip(outputs, texts, strict=True):
        Path(output).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
