from driftsight.cli import main

main()
