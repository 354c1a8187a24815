"""A BiLSTM-CRF on cached features as one would write it in PyTorch, on the batches that bench/search.js hands it.

Needs `pip install torch numpy pytorch-crf`. "packed" is the same model. "padded" lets the backward LSTM read the padding,
which opens PyTorch's fused CPU kernel to it.
"""
import json
import sys
import time

import numpy
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from torchcrf import CRF

with open(sys.argv[1]) as file:
    order = json.load(file)
settings, TAGS, IS_PACKED = order["settings"], order["tags"], sys.argv[2] == "packed"
widths = [own["width"] for own in order["features"]]
tables = [numpy.memmap(own["file"], numpy.float32, "r").reshape(-1, own["width"]) for own in order["features"]]


def collate(batch):
    lengths = [len(own["gold"]) for own in batch]
    words = numpy.zeros((len(batch), max(lengths), sum(widths)), numpy.float32)
    for place, (own, length) in enumerate(zip(batch, lengths)):
        numpy.concatenate([table[own["row"] : own["row"] + length] for table in tables], 1, out=words[place, :length])
    gold = pad_sequence([torch.tensor(own["gold"]) for own in batch], batch_first=True)
    return torch.from_numpy(words), torch.tensor(lengths), gold


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.dropout = nn.Dropout(settings["dropout"])
        self.lstm = nn.LSTM(sum(widths), settings["hiddenSize"], bidirectional=True, batch_first=True)
        self.classifier, self.crf = nn.Linear(2 * settings["hiddenSize"], TAGS), CRF(TAGS, batch_first=True)
        with torch.no_grad():
            for inside in range(2, TAGS, 2):
                self.crf.start_transitions[inside] = -1e4
                self.crf.transitions[[tag for tag in range(TAGS) if tag not in (inside - 1, inside)], inside] = -1e4

    def forward(self, words, lengths, gold):
        if IS_PACKED:
            packed = pack_padded_sequence(words, lengths, batch_first=True, enforce_sorted=False)
            hidden = pad_packed_sequence(self.lstm(packed._replace(data=self.dropout(packed.data)))[0], batch_first=True)[0]
        else:
            hidden = self.lstm(self.dropout(words))[0]
        real = torch.arange(gold.shape[1]) < lengths[:, None]
        return -self.crf(self.classifier(self.dropout(hidden)), gold, real, reduction="mean")


torch.manual_seed(1)
model, is_sgd = Tagger(), settings["optimizer"] == "sgd"
optimizer = (torch.optim.SGD if is_sgd else torch.optim.Adam)(model.parameters(), settings["learningRate"], fused=True)
scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: (order["rateFactors"] + [0])[step])
times = []
for batch in order["batches"]:
    model(*collate(batch)).backward()
    if is_sgd:
        nn.utils.clip_grad_norm_(model.parameters(), 5)
    optimizer.step(), scheduler.step(), optimizer.zero_grad()
    times.append(time.perf_counter())

held_out = sorted(order["heldOut"], key=lambda own: len(own["gold"]))
with torch.inference_mode():
    parts = [held_out[start : start + 64] for start in range(0, len(held_out), 64)]
    loss = sum(len(part) * model.eval()(*collate(part)).item() for part in parts) / len(held_out)
with open("/proc/self/status") as status:
    peak = int(status.read().split("VmHWM:")[1].split()[0]) / 1024
print(json.dumps({"seconds": times[-2] - times[0], "loss": loss, "peakMiB": peak}))
