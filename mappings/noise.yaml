# Classes whose items share their names with entities but are not ones, under the de-noising rule that drops them.
# They, and classes up to two steps below them, are ignored: an item with no other class is left out of the gazetteer.

Wikimedia page:
  - Q4167410 # Wikimedia disambiguation page
  - Q4167836 # Wikimedia category
  - Q11266439 # Wikimedia template
  - Q13406463 # Wikimedia list article
  - Q15184295 # Wikimedia module
  - Q17379835 # Wikimedia page outside the main knowledge tree
  - Q17442446 # Wikimedia internal item

scholarly article:
  - Q13442814 # scholarly article

given or family name:
  - Q202444 # given name
  - Q101352 # family name
