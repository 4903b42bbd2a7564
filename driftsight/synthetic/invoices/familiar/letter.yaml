# A business letter: the logo at the right, the address where an envelope has its window.
margin: 16-24
logo: {x: 110, y: 10-18, align: right}
header: {below: logo, y: 4-10, blocks: [buyer details, title]}
table: {below: header, y: 4-9, rows: 2-9, columns: [position, item, quantity, price, amount], style: [lines, open, grid]}
notes: {below: table, y: 6-12, blocks: [notes signature], align: left, chance: 0.9}
footer: {y: 264-271, blocks: [seller bank contact], align: [left, spread], style: [rule, plain]}
