# The kinds of name that a template's slot may ask for, as in {LOC:river}. A name is of a kind if its item
# stands so to one of these classes, or to a class up to four steps below it, and not to one under `except`.

actor: { occupation: [Q33999, Q10800557, Q10798782] }
musician: { occupation: [Q639669, Q177220, Q36834] }
writer: { occupation: [Q36180, Q6625963, Q49757] }
politician: { occupation: [Q82955] }
athlete: { occupation: [Q2066131, Q937857] }
scientist: { occupation: [Q901, Q169470, Q170790, Q593644] }

city: { instances: [Q515, Q1549591, Q3957] }
country: { instances: [Q6256, Q3624078], except: { instances: [Q3024240] } } # historical country
river: { instances: [Q4022] }
mountain: { instances: [Q8502] }
lake: { instances: [Q23397] }
island: { instances: [Q23442] }
building: { instances: [Q41176, Q33506, Q483110] }

band: { instances: [Q215380, Q2088357] }
team: { instances: [Q847017, Q12973014, Q476028] }
party: { instances: [Q7278] }
university: { instances: [Q3918] }

bank: { instances: [Q22687] }
airline: { instances: [Q46970] }

film: { instances: [Q11424] }
series: { instances: [Q5398426] }
song: { instances: [Q7366, Q134556, Q105543609] }
album: { instances: [Q482994] }
book: { instances: [Q7725634, Q571] }
game: { instances: [Q7889] }
software: { instances: [Q166142, Q9135, Q341], except: { instances: [Q7889] } } # video game

food: { subclasses: [Q2095, Q746549], instances: [Q2095], except: { subclasses: [Q40050] } } # drink
drink: { subclasses: [Q40050] }
drug: { subclasses: [Q12140], instances: [Q12140] }
vehicle: { subclasses: [Q1420, Q42889], instances: [Q3231690] }
device: { subclasses: [Q212920, Q581105, Q68, Q8076, Q17517, Q22645, Q15328], instances: [Q19723451, Q8076, Q56682555] }
