from itertools import product

import pytest
from scipy.stats import beta

from cutline.inference.special import beta_quantile


@pytest.mark.parametrize("chance", [1e-4, 0.021, 0.025, 0.5, 0.975])
def test_the_quick_beta_quantile_is_scipys(chance):
    for a, b in product([0.5, 5, 20, 300, 1e8], repeat=2):
        assert beta_quantile(a, b, chance) == pytest.approx(beta.ppf(chance, a, b), abs=0.002 * beta.std(a, b))
