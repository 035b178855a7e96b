from esir.cli import main

main()
