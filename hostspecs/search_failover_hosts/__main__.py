from search_failover_hosts.cli import main

main()
