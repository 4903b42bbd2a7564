# Everything on the middle line.
fonts: [source-serif, source-serif, noto-sans, fira-sans]
margin: 16-26
logo: {y: 9-15, align: centre, style: [above, beside, badge]}
header: {below: logo, y: 5-10, blocks: [title, buyer details], align: centre, style: [plain, rule, boxed]}
table: {below: header, y: 6-12, rows: 2-8, style: [lines, open, zebra]}
notes: {below: table, y: 6-12, blocks: [terms], align: centre, chance: 0.7}
footer: {y: 268-275, blocks: [imprint], align: centre, style: [plain, rule]}
