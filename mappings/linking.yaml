# The weights of the linker's features, in log-odds against having no item.
# bench/linking.js writes this file; docs/results.md has the command and its data.
always: 0.1 # any item, against none
alias: 0.24 # the name is an alias
aliasOfMany: -0.37 # an alias, by how many the item has
aliasBesideLabel: -0.25 # an alias that is another item's label
aliasInitials: 0.94 # an alias that is the initials of the item's name
ownName: 0.22 # the mention is the item's name, letter for letter
only: 0.84 # no other item has the whole name
oneWord: -0.98 # a name of one word
oneWordAlias: -0.62 # an alias of one word
spelling: 0.35 # the name has other accents
shortened: -1.16 # the name without its article, title or legal form
surname: -0.84 # a surname
oneOfWords: -1.46 # an organisation's first or last word
nickname: 0.2 # a team's last word
initials: -1.87 # an organisation's initials
shortNamesakes: -0.48 # how many share the short form
shortBesideWhole: -1.67 # a short form, where another item has the whole name
inflected: -0.19 # the mention has an affix or article
plural: -1.09 # one is the plural of the other
sound: 0 # the mention sounds like the name
demonym: -0.56 # the mention is the place's adjective
qualified: -1.33 # the mention goes on after a comma
part: -5.66 # only a part of the mention matches
titled: 5.15 # the rest is a person's title
misspelt: 4.61 # the rest is misspelt
within: 6.88 # the rest is in the item's name too
classed: 4.36 # the rest says what the item is
commonNoun: -2.03 # a common noun, for a mention with a capital
lowerCaseNoun: -0.63 # a common noun, for a mention with none
lacksCapital: 0 # a proper name, for a mention in lower case in cased text
sitelinks: 1 # fewer sitelinks than the best-known candidate
fame: 1 # its sitelinks, if it has many
newness: -0.56 # the size of the item's id
oneWordNewness: -0.24 # the same, for one word
oldest: 0.45 # the lowest id with the whole name
oldestLabel: 0.34 # the lowest id with it for a label
names: 0.49 # how many names the item has
wellKnown: 0.26 # a country or a great city
person: 0.34 # a person
oneWordPerson: -0.75 # a person, for one word
organisation: 0.39 # an organisation
work: -0.89 # a work
series: 0.68 # a series of works
character: -1.59 # a fictional character
city: 0.6 # a city
team: 2.23 # a sports team
award: 1.7 # an award
language: -1.6 # a language
labelled: -1 # the mention has a label
sameLabel: 1.16 # the item's classes fit that label
otherLabel: -1.5 # they fit another label
personOrNot: -2 # only one of the two is a person
nearWords: 1.17 # its description shares words with the context
region: 4.01 # a place whose description has the name after the comma, as in "Paris, Texas"
passage: 0.64 # it shares words with the whole passage
classNamed: 0.34 # the context names its class
unnamed: -4.61 # only a longer name in the document leads to it
namedBefore: 0.99 # another name in the document has the item
fullName: 5.99 # a person whose full name is in the document
longerName: 0.13 # another thing whose longer name is in the document
abbreviation: 3.99 # the document spells the initials out
otherSurname: -2.32 # the mention ends another person's name in the document
otherLongerName: -0.53 # the mention is a part of another name in the document
otherAbbreviation: -1.65 # the mention abbreviates another name in the document
