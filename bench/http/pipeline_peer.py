"""Times a transformers pipeline on each query that comes on standard input, with the encoder of a wikigain model."""

import json
import sys
import time

from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

encoder, layers, labels = sys.argv[1], int(sys.argv[2]), sys.argv[3].split(",")
tags = ["O"] + [f"{mark}-{label}" for label in labels for mark in "BI"]
model = AutoModelForTokenClassification.from_pretrained(encoder, num_hidden_layers=layers, id2label=dict(enumerate(tags)))
tag = pipeline("ner", model=model, tokenizer=AutoTokenizer.from_pretrained(encoder), aggregation_strategy="simple", device="cpu")

for line in sys.stdin:
    query, started = json.loads(line), time.perf_counter()
    tag(query)
    print(1000 * (time.perf_counter() - started), flush=True)
