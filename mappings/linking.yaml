# The weights of the linker's features, in log-odds against having no item.
# bench/linking.js writes this file; docs/results.md has the command and its data.
always: -0.01 # any item, against none
alias: 0.29 # the name is an alias
aliasOfMany: -0.45 # an alias, by how many the item has
aliasBesideLabel: -0.31 # an alias that is another item's label
aliasInitials: 0.91 # an alias that is the initials of the item's name
ownName: 0.21 # the mention is the item's name, letter for letter
only: 0.88 # no other item has the whole name
oneWord: -0.93 # a name of one word
oneWordAlias: -0.53 # an alias of one word
spelling: 0.33 # the name has other accents
shortened: -1.11 # the name without its article, title or legal form
surname: -0.65 # a surname
oneOfWords: -1.38 # an organisation's first or last word
nickname: 0.41 # a team's last word
initials: -1.8 # an organisation's initials
shortNamesakes: -0.59 # how many share the short form
shortBesideWhole: -1.47 # a short form, where another item has the whole name
inflected: -0.18 # the mention has an affix or article
plural: -1.07 # one is the plural of the other
sound: 0 # the mention sounds like the name
demonym: -0.47 # the mention is the place's adjective
qualified: -1.29 # the mention goes on after a comma
part: -5.55 # only a part of the mention matches
titled: 5.13 # the rest is a person's title
misspelt: 4.63 # the rest is misspelt
within: 7.1 # the rest is in the item's name too
classed: 4.34 # the rest says what the item is
commonNoun: -2.01 # a common noun, for a mention with a capital
lowerCaseNoun: -0.59 # a common noun, for a mention with none
lacksCapital: 0.03 # a proper name, for a mention in lower case in cased text
sitelinks: 1 # fewer sitelinks than the best-known candidate
fame: 1 # its sitelinks, if it has many
newness: -0.55 # the size of the item's id
oneWordNewness: -0.26 # the same, for one word
oldest: 0.44 # the lowest id with the whole name
oldestLabel: 0.32 # the lowest id with it for a label
names: 0.55 # how many names the item has
wellKnown: 0.13 # a country or a great city
person: 0.4 # a person
oneWordPerson: -0.8 # a person, for one word
organisation: 0.42 # an organisation
work: -0.84 # a work
series: 0.69 # a series of works
character: -1.57 # a fictional character
city: 0.62 # a city
team: 1.91 # a sports team
award: 1.7 # an award
language: -1.63 # a language
labelled: -1 # the mention has a label
sameLabel: 1.11 # the item's classes fit that label
otherLabel: -1.5 # they fit another label
personOrNot: -2 # only one of the two is a person
nearWords: 1.18 # its description shares words with the context
region: 4.01 # a place whose description has the name after the comma, as in "Paris, Texas"
passage: 0.6 # it shares words with the whole passage
classNamed: 0.37 # the context names its class
unnamed: -4.58 # only a longer name in the document leads to it
namedBefore: 1 # another name in the document has the item
fullName: 5.99 # a person whose full name is in the document
longerName: 0.16 # another thing whose longer name is in the document
abbreviation: 3.98 # the document spells the initials out
otherSurname: -2.3 # the mention ends another person's name in the document
otherLongerName: -0.48 # the mention is a part of another name in the document
otherAbbreviation: -1.65 # the mention abbreviates another name in the document
