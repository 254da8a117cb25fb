"""The engines that hand their questions to CaDiCaL or CP-SAT."""
