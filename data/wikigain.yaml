## wikigain's settings. To change one, remove the "# " before it, and keep the spaces in front.
## Values are the defaults, except those marked as examples. Paths are relative to this folder.
## docs/reference/settings.md has every setting.

## quick is for a laptop's CPU, and paper for a large GPU.
# preset: quick
# seed: 1
## auto, cpu or gpu.
# device: auto

wikidata:
  ## Your email address. With it, a build needs no dump, and a refresh reads Wikidata's recent changes.
  # contact: you@example.org # an example
  ## A path or a URL. Without this, the dump in this folder or in its dumps/.
  # dump: /data/latest-all.json.gz # an example
  ## The languages that the entity index keeps. Fewer make it smaller.
  # languages: [bn, de, en, es, fa, hi, ko, nl, ru, tr, zh]

gazetteer:
  ## Lower covers more mentions, less precisely.
  # minChance: 0.35
  ## Whether to list the training corpus's own names that Wikidata lacks.
  # trainingMentions: false

corpus:
  ## Only for files whose layout their values do not show: docs/reference/corpora.md has them all.
  # tagColumn: 3 # an example
  # tagNames: [O, B-PER, I-PER] # an example

augment:
  ## New sentences for each of the corpus, with its names replaced.
  # wikiMultiple: 1
  ## Search queries, filled in from templates.
  # querySentences: 16000

training:
  ## A name on the Hugging Face hub, or a folder.
  # encoder: FacebookAI/xlm-roberta-base # an example
  ## How long training may take on two cores.
  # minutes: 10 # an example
  # epochs: 6 # an example

embeddingSearch:
  ## Whether a build runs the search too, and lets its best models vote beside GAIN.
  # inBuild: false
  # episodes: 12 # an example
  ## docs/reference/embedding-search.md has every kind.
  # candidates: [{ kind: transformer, fineTune: true }, { kind: characters }, { kind: gazetteer }] # an example

## A refreshed gazetteer or model is held back if it falls further than this below the one that is served.
guard:
  ## Shares of all entries, and of any one label's.
  # maxSizeDrop: 0.1
  # maxLabelDrop: 0.3
  ## Differences on the dev set: 0.02 is two points.
  # maxCoverageDrop: 0.02
  # maxPrecisionDrop: 0.02
  # maxF1Drop: 0.01

refresh:
  ## Whether a refresh trains a new model too.
  # retrain: false
  ## Whether it ends by deleting unused artifacts, and how many earlier versions stay.
  # prune: false
  # keep: 3

http:
  ## Any but a loopback address needs a secret in the variable WIKIGAIN_TOKEN.
  # host: 127.0.0.1
  # port: 8080 # an example

temporal:
  ## Your own Temporal server. Its API key goes in the variable TEMPORAL_API_KEY.
  # address: temporal.example.org:7233 # an example
  # namespace: default
  # tls: false
