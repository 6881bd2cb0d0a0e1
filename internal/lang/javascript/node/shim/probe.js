/* exported __diffcatch */
/**
 * Added to the end of each probed file, which may run in a child process or a bundle, where no shim is loaded.
 * @param {number} slot
 */
function __diffcatch(slot) {
  var scope = /** @type {any} */ (globalThis);
  if (scope.__diffcatch_mark__) return void scope.__diffcatch_mark__(slot);
  var self = /** @type {any} */ (__diffcatch);
  if (self[slot] || !scope.process || !scope.process.getBuiltinModule) return;
  self[slot] = true;
  var fs = scope.process.getBuiltinModule("fs");
  var sheet = fs.openSync("SHEET", "r+");
  fs.writeSync(sheet, "\x01", slot);
  fs.closeSync(sheet);
}
