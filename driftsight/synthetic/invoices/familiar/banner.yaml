# The header in white on the house colour.
fonts: [ubuntu, noto-sans, fira-sans]
logo: {y: 9-15, align: [left, centre, right], style: [beside, emblem]}
header: {below: logo, y: 4-9, blocks: [title, buyer details], style: [band, band, tinted]}
table: {below: header, y: 7-14, rows: 3-10, columns: [item, quantity, price, tax, amount], style: [lines, open, zebra]}
notes: {below: table, y: 5-12, width: 100-150, blocks: [terms], chance: 0.7}
footer: {y: 262-268, blocks: [seller contact bank], style: [band, rule]}
