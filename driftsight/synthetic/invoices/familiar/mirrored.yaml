# The header at the top left, and the logo across from it.
logo: {x: 142-146, y: 12-22, align: right, style: [above, emblem, badge], size: 17-26}
header: {y: 12-20, width: 106-116, blocks: [title, buyer details], align: left}
notes: {below: header, y: 9-16, width: 120-170, blocks: [notes], chance: 0.5}
table: {below: notes, y: 9-16, rows: 3-11, columns: [code, item, quantity, price, amount]}
terms: {below: table, y: 6-16, blocks: [terms signature], chance: 0.7}
footer: {y: 267-274, blocks: [imprint], align: [left, centre], style: [rule, plain, band]}
