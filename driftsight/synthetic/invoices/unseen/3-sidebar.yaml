# The logo and the header in a column at the left.
margin: 9-12
logo: {y: 14-24, width: 54, align: centre, style: [above, emblem], size: 22-30}
header: {below: logo, y: 8-14, width: 54-58, blocks: [title, details, buyer, seller], style: [tinted, band, plain]}
table: {x: 75-79, y: 16-50, rows: 6-16, columns: [item, quantity, amount], style: [lines, bare, zebra]}
notes: {x: 75-79, below: table, y: 8-14, blocks: [notes, terms]}
footer: {x: 75-79, y: 258-268, blocks: [contact bank], style: [rule, plain]}
