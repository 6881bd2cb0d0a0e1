"""Records, makes and observes calls. The trees are those of the package `value`; notation.go explains their texts."""
