# The encoder of the quick preset, and how to train it. The first row whose conditions hold is chosen:
#   languages  the corpus's language is one of these
#   lowerCase  whether the corpus has been lower-cased
#   minutes    training may take at least this long
# An encoder that the user names gets the other values of its row. docs/results.md has the measurements.

# On English, one pass of a base-size model beats several of a small one.
- encoder: google-bert/bert-base-uncased
  when: { languages: [en], lowerCase: true, minutes: 10 }
  <<: &base
    encoderLayers: null
    frozenLayers: 4
    encoderLearningRate: 0.0001
    gazetteerLearningRate: 0.001

# It takes a fifth of the time for a step.
- encoder: sentence-transformers/all-MiniLM-L6-v2
  when: { languages: [en], lowerCase: true }
  <<: &small
    encoderLayers: 9
    frozenLayers: 2
    encoderLearningRate: 0.0002
    gazetteerLearningRate: 0.002

# Capitals mark most names, and an uncased encoder cannot see them.
- encoder: google-bert/bert-base-cased
  when: { languages: [en], minutes: 10 }
  <<: *base

- encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  <<: *small

# Only when it is named. It was better on text unlike the corpus, but worse or level on held-out sentences.
- encoder: FacebookAI/xlm-roberta-base
  <<: *base

# Any other encoder that the user names.
- <<: *small
