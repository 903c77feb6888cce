#!/usr/bin/env python3
"""Writes a program's manual page, and its completions for bash, zsh and fish, from its --help.

Usage: from_help.py PROGRAM MANUAL BASH ZSH FISH
"""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Entry:
    """A flag, an argument or a subcommand, as --help lists it."""

    term: str
    text: str

    @property
    def flags(self) -> list[str]:
        return self.term.split()[0].split(",") if self.term.startswith("-") else []

    @property
    def takes_value(self) -> bool:
        return re.match(r"\S+ [A-Z]", self.term) is not None


@dataclass
class Command:
    words: list[str]
    summary: str
    usage: str
    entries: list[Entry] = field(default_factory=list)
    children: list["Command"] = field(default_factory=list)
    footer: str = ""

    def walk(self) -> Iterator["Command"]:
        yield self
        for child in self.children:
            yield from child.walk()


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_help(program: str, words: list[str]) -> Command:
    page = output_of(program, *words[1:], "--help")
    body, *footer = re.split(r"^(?=Examples?\b)", page, maxsplit=1, flags=re.M)
    head, *sections = re.split(r"^([A-Z][\w ]*):$", body, flags=re.M)
    summary, *_, usage = head.strip().splitlines()
    usage = " ".join(words) + " " + usage[usage.index("[") :]
    command = Command(words, summary, usage, footer="".join(footer).strip())
    for heading, section in zip(sections[::2], sections[1::2], strict=True):
        # CLI11 2.7 may leave only one space between a flag's type and its text.
        section = re.sub(r"(?m)^([- ,\w]*--[\w-]+ [A-Z]+) (?=[A-Z][a-z ])", r"\1  ", section)
        # It also puts spaces between a flag's names.
        section = re.sub(r"(?<=-\w), +-", ",-", section)
        # An entry's text may start on its next line, and go on over more.
        for line in re.sub(r"\n {20,}", "  ", section).splitlines():
            if not line.strip():
                continue
            term, *text = re.split(r"  +", line.strip())
            if not text:
                raise ValueError(f"in the help of {' '.join(words)}, '{term}' has no text")
            if heading.lower() == "subcommands":
                command.children.append(read_help(program, [*words, term]))
            else:
                command.entries.append(Entry(term.split(" Excludes:")[0], " ".join(text)))
    return command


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
            if command is program or "--help" not in entry.flags:
                yield f".TP\n\\fB{roff(entry.term.replace(',', ', '))}\\fR\n{roff(entry.text)}"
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
        flags = " ".join(flag for entry in command.entries for flag in entry.flags)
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
        flags = [f"{flag}:{entry.text}" for entry in command.entries for flag in entry.flags]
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
            names = [
                f"-l {flag[2:]}" if flag[1] == "-" else f"-s {flag[1]}" for flag in entry.flags
            ]
            if names:
                value = " -r" if entry.takes_value else ""
                yield f"{start} {' '.join(names)}{value} -d {shlex.quote(entry.text)}"


def main(path: str, *outputs: str) -> None:
    path = str(Path(path).resolve())
    program = read_help(path, [Path(path).name])
    version = output_of(path, "--version").strip()
    texts = [manual(program, version), bash(program), zsh(program), fish(program)]
    for output, lines in zip(outputs, texts, strict=True):
        Path(output).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
