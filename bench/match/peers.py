"""The peers do wikigain's job: every whole-word match in raw text, in any case, with its offsets and label."""

import json
import os
import resource
import sys
import time
from pathlib import Path

started = time.perf_counter()
folder, tool = Path(sys.argv[1]), sys.argv[2]


def names():
    with open(folder / "names.tsv", encoding="utf-8") as file:
        for line in file:
            name, label, _ = line.split("\t")
            yield name.lower(), sys.intern(label)


def pyahocorasick():
    import ahocorasick

    automaton = ahocorasick.Automaton()
    for name, label in names():
        automaton.add_word(name, (len(name), label))
    automaton.make_automaton()

    def match(line):
        text = f" {line.lower()} "
        return [
            (last - length, last, label)
            for last, (length, label) in automaton.iter(text)
            if not text[last + 1].isalnum() and not text[last - length].isalnum()
        ]

    return match


def spacy():
    from spacy import blank
    from spacy.matcher import PhraseMatcher
    from spacy.strings import hash_string

    nlp = blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    # The words' hashes, as when it is unpickled: a Doc for each name would take minutes more.
    for name, label in names():
        matcher.add(label, [[hash_string(word) for word in name.split()]])
    return lambda line: matcher(nlp.make_doc(line))


def scan(file):
    lines = (folder / file).read_text(encoding="utf-8").split("\n")
    before = time.process_time()
    matches = sum(len(match(line)) for line in lines)
    return {"matches": matches, "seconds": time.process_time() - before}


match = {"pyahocorasick": pyahocorasick, "spacy": spacy}[tool]()
ready = time.perf_counter() - started
scan("warm-up.txt")
result = scan("text.txt")
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(json.dumps({"ready": ready, "mebibytes": peak, **result}), flush=True)
# Freeing millions of nodes one by one would only add to the wait.
os._exit(0)
