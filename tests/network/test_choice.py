"""Each way that `pdmcore.train` can choose, with stored models in place of new trainings.

test_training.py has a real comparison.
"""

import pytest

import pdmcore


@pytest.fixture
def offered(monkeypatch, cascade, network):
    """Makes the two fitters give these models with changed figures, and lists who was trained."""
    trained = []

    def offer(fitter, model, **figures):
        def train(data, **options):
            trained.append(model.kind)
            copy = pdmcore.load(model.to_bytes())
            copy.training |= figures
            return copy

        monkeypatch.setattr(fitter, "train", train)

    def arrange(network_error=5.0, **cascade_figures):
        offer(pdmcore.Cascade, cascade, **cascade_figures)
        offer(pdmcore.Network, network, held_out_error=network_error)
        return trained

    return arrange


def test_no_network_is_trained_where_the_cascade_suffices(offered, cascade, hands, rendered_hand):
    trained = offered()
    model = pdmcore.train(hands)
    assert (type(model), trained) == (pdmcore.Cascade, ["cascade"])
    assert model.training["choice"].startswith("The Cascade suffices")
    fits = [one.fit(rendered_hand.image, rendered_hand.box) for one in (model, cascade)]
    assert (fits[0].points == fits[1].points).all()


@pytest.mark.parametrize(("network_error", "kind"), [(9.0, "network"), (30.0, "cascade")])
def test_a_doubtful_cascade_is_compared_with_a_network(offered, hands, network_error, kind):
    trained = offered(network_error, held_out_failures=0.4, held_out_error_by_fold=[20.0] * 4)
    model = pdmcore.train(hands)
    assert (model.kind, trained) == (kind, ["cascade", "network"])
    assert f"{network_error:.3g} px off and the Cascade 20 px" in model.training["choice"]


def test_a_few_lost_fits_do_not_cost_a_far_better_network_its_place(offered, hands):
    offered(30.0, held_out_failures=0.4, held_out_median=25.0, held_out_error_by_fold=[20.0] * 4)
    model = pdmcore.train(hands)
    assert model.kind == "network"
    assert "A Network's usual error was" in model.training["choice"]


def test_a_named_method_is_the_only_one_trained(offered, hands):
    trained = offered()
    assert (pdmcore.train(hands, method="network").kind, trained) == ("network", ["network"])
    with pytest.raises(pdmcore.Error, match="method must be one of cascade, network"):
        pdmcore.train(hands, method="best")
