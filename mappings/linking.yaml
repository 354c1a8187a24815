# The weights of the linker's features, in log-odds against having no item.
# bench/linking.js writes this file; docs/results.md has the command and its data.
always: 0.07 # any item, against none
alias: 0.21 # the name is an alias
aliasOfMany: -0.33 # an alias, by how many the item has
aliasBesideLabel: -0.28 # an alias that is another item's label
aliasInitials: 0.96 # an alias that is the initials of the item's name
ownName: 0.2 # the mention is the item's name, letter for letter
only: 0.85 # no other item has the whole name
oneWord: -0.96 # a name of one word
oneWordAlias: -0.59 # an alias of one word
spelling: 0.38 # the name has other accents
shortened: -1.23 # the name without its article, title or legal form
surname: -0.81 # a surname
oneOfWords: -1.44 # an organisation's first or last word
nickname: 0.22 # a team's last word
initials: -1.84 # an organisation's initials
shortNamesakes: -0.49 # how many share the short form
shortBesideWhole: -1.65 # a short form, where another item has the whole name
inflected: 0.11 # the mention has an affix or article
plural: -1.1 # one is the plural of the other
sound: 0 # the mention sounds like the name
demonym: -0.57 # the mention is the place's adjective
qualified: -1.33 # the mention goes on after a comma
part: -5.51 # only a part of the mention matches
titled: 5.06 # the rest is a person's title
misspelt: 4.51 # the rest is misspelt
within: 6.71 # the rest is in the item's name too
commonNoun: -2.04 # a common noun, for a mention with a capital
lowerCaseNoun: -0.61 # a common noun, for a mention with none
lacksCapital: -0.01 # a proper name, for a mention in lower case in cased text
sitelinks: 1 # fewer sitelinks than the best-known candidate
fame: 1 # its sitelinks, if it has many
newness: -0.55 # the size of the item's id
oneWordNewness: -0.23 # the same, for one word
oldest: 0.43 # the lowest id with the whole name
oldestLabel: 0.34 # the lowest id with it for a label
names: 0.48 # how many names the item has
wellKnown: 0.25 # a country or a great city
person: 0.31 # a person
oneWordPerson: -0.71 # a person, for one word
organisation: 0.36 # an organisation
work: -0.9 # a work
series: 0.71 # a series of works
character: -1.37 # a fictional character
city: 0.56 # a city
team: 2.2 # a sports team
award: 1.78 # an award
language: -1.59 # a language
labelled: -0.96 # the mention has a label
sameLabel: 1.39 # the item's classes fit that label
otherLabel: -0.8 # they fit another label
personOrNot: -0.22 # only one of the two is a person
nearWords: 1.22 # its description shares words with the context
passage: 0.69 # it shares words with the whole passage
classNamed: 0.4 # the context names its class
unnamed: -4.45 # only a longer name in the document leads to it
fullName: 5.99 # a person whose full name is in the document
longerName: 0.5 # another thing whose longer name is in the document
abbreviation: 4.07 # the document spells the initials out
otherSurname: -2.29 # the mention ends another person's name in the document
otherLongerName: -0.66 # the mention is a part of another name in the document
otherAbbreviation: -1.72 # the mention abbreviates another name in the document
