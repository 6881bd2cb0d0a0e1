// A socket that carries a JSON object a line, each way.
"use strict";

const net = require("node:net");
const { parse, stringify } = JSON;

/** @typedef {Record<string, any>} Message */

class Line {
  /** @param {net.Socket} socket */
  constructor(socket) {
    this.socket = socket;
    /** @type {AsyncIterator<string>} */
    this.chunks = socket.setEncoding("utf8")[Symbol.asyncIterator]();
    this.unread = "";
    this.unsent = "";
  }

  /** @param {string} address */
  static to(address) {
    return new Line(net.connect(address));
  }

  /**
   * Writes at once, so that a test which never yields is known to have started.
   * @param {string} event
   * @param {Message} [fields]
   */
  send(event, fields) {
    this.queue(event, fields);
    this.socket.write(this.unsent);
    this.unsent = "";
  }

  /**
   * Keeps a message until the next is sent.
   * @param {string} event
   * @param {Message} [fields]
   */
  queue(event, fields) {
    this.unsent += stringify({ ...fields, event }) + "\n";
  }

  /** Whether another message has already come. */
  hasMore() {
    return this.unread.includes("\n");
  }

  /** @returns {Promise<Message | undefined>} undefined once the other end is gone. */
  async receive() {
    let end;
    while ((end = this.unread.indexOf("\n")) < 0) {
      const chunk = await this.chunks.next().catch(() => ({ done: true, value: "" }));
      if (chunk.done) return undefined;
      this.unread += chunk.value;
    }
    const line = this.unread.slice(0, end);
    this.unread = this.unread.slice(end + 1);
    return parse(line);
  }
}

module.exports = { Line };
