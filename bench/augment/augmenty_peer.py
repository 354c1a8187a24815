"""Replaces every entity of a corpus with augmenty. Usage: augmenty_peer.py CORPUS.jsonl NAMES.json"""
import json
import sys
import time

import augmenty
import spacy
from spacy.tokens import Doc

nlp = spacy.blank("en")
with open(sys.argv[1], encoding="utf-8") as lines:
    docs = [Doc(nlp.vocab, words=row["tokens"], ents=row["tags"]) for row in map(json.loads, lines)]
with open(sys.argv[2], encoding="utf-8") as file:
    names = json.load(file)

augmenter = augmenty.load("ents_replace_v1", level=1.0, ent_dict=names, replace_consistency=True)
started = time.process_time()
made = list(augmenty.docs(docs, augmenter, nlp))
seconds = time.process_time() - started
changed = sum(new.text != old.text for new, old in zip(made, docs))
print(json.dumps({"sentences": len(made), "changed": changed, "seconds": seconds}))
