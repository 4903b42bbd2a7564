# The logo under the header, and a table in white on colour.
header: {y: 10-16, blocks: [details buyer seller], style: [boxed, rule]}
logo: {below: header, y: 6-12, align: [centre, right], size: 20-28}
table: {below: logo, y: 6-12, rows: 4-10, style: dark}
notes: {below: table, y: 5-10, blocks: [notes]}
footer: {y: 262-270, blocks: [imprint], style: boxed}
