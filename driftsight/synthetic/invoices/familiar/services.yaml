# A short bill with much small print.
margin: 18-26
logo: {y: 12-22, align: [left, right], size: 18-26}
header: {below: logo, y: 6-12, blocks: [title details, seller buyer], style: [plain, tinted, rule]}
table: {below: header, y: 7-14, rows: 1-5, columns: [item, quantity, amount], style: [band, lines, open, columns]}
notes: {below: table, y: 5-10, blocks: [notes], style: [plain, plain, boxed], chance: 0.7}
terms: {below: notes, y: 4-8, blocks: [terms]}
footer: {y: 265-272, blocks: [bank contact], style: [plain, rule, tinted]}
