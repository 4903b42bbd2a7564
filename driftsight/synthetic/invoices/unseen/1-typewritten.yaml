# The usual places, but typed, with no lines.
fonts: [space-mono]
logo: {y: 10-18, width: 90}
header: {below: logo, y: 5-12, blocks: [title, buyer details]}
table: {below: header, y: 6-14, rows: 3-10, style: bare}
notes: {below: table, y: 5-12, width: 90-140, blocks: [notes]}
footer: {y: 264-271, blocks: [contact bank]}
