from shop import discount, shipping


def test_members_pay_half():
    assert discount(200, member=True) == 100


def test_guests_pay_in_full():
    assert discount(80, member=False) == 80


def test_shipping_is_free_from_fifty():
    assert shipping(50) == 0
    assert shipping(49) == 4
