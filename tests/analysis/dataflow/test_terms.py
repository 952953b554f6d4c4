from lobbi_hooks.analysis.dataflow import terms


def test_no_term_spells_out_or_compares_the_graph_behind_it():
    kinds = [one for one in vars(terms).values() if isinstance(one, type)]
    own = {(one.__repr__, one.__eq__) for one in kinds if issubclass(one, terms.Term)}
    assert own == {(object.__repr__, object.__eq__)}
