# The logo at the top left, and everything else across the page.
logo: {y: 10-18, width: 90}
header: {below: logo, y: 5-12, blocks: [title, buyer details], style: [plain, plain, rule, tinted]}
table: {below: header, y: 6-14, rows: 3-10}
notes: {below: table, y: 5-12, width: 90-140, blocks: [notes], chance: 0.8}
footer: {y: 264-271, blocks: [seller contact bank], style: [rule, plain, tinted]}
