"""Each language's resolver, behind the one interface that the call graph and the solver use."""
