# A narrow till roll, copied onto a sheet.
fonts: [space-mono, fira-mono]
margin: 52-60
logo: {y: 10-24, align: centre, style: [emblem, badge], size: 12-18}
header: {below: logo, y: 3-6, blocks: [seller, title, details], align: centre}
table: {below: header, y: 3-6, rows: 3-9, columns: [quantity, item, amount], style: [bare, open]}
footer: {below: table, y: 3-8, blocks: [imprint], align: centre, style: [plain, rule]}
terms: {below: footer, y: 4-8, blocks: [terms], align: centre}
