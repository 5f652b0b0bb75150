package orders

aged contains sprintf("it is %d ns old", [time.parse_rfc3339_ns(input.at)])

aged contains "it is flipped" if data.facts.orders.records.flip
