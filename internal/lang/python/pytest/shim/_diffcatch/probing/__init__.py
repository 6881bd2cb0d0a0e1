"""Records, makes and observes calls for the prober. The trees are those of the package `value`, and notation.go explains their texts."""
