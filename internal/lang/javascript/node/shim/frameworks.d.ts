// The shims work with several versions of each framework, and check at run time for what they need of them.
declare module "jest";
declare module "vitest";
declare module "vitest/node";
