from lobbi_hooks.analysis.dataflow import terms


def test_no_term_spells_out_or_compares_the_graph_behind_it():
    kinds = [one for one in vars(terms).values() if isinstance(one, type)]
    own = {
        (kind.__repr__, kind.__struct_config__.eq) for kind in kinds if issubclass(kind, terms.Term)
    }
    assert own == {(object.__repr__, False)}
