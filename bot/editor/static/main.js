// Opens the file, starts each view, and passes on the server's news.

import { listen, request } from "./api.js";
import { startBackdrop } from "./backdrop.js";
import { $ } from "./dom.js";
import { enqueue, noticeRevision, openFile, planAgain } from "./file.js";
import { startInspector } from "./inspector.js";
import { startKeys } from "./keys.js";
import { noticeRun, startPlaying } from "./playing.js";
import { startStage } from "./stage.js";
import { update } from "./state.js";
import { startText } from "./text.js";
import { startTimeline } from "./timeline.js";

let heard = null;

function onNews(news) {
  if (news.revision !== heard?.revision) noticeRevision(news.revision);
  if (heard && JSON.stringify(news.stages) !== JSON.stringify(heard.stages)) planAgain();
  noticeRun(news.run);
  heard = news;
}

function onConnection(connected) {
  $("offline").hidden = connected;
  update({ offline: !connected });
  if (!connected) noticeRun({ state: "idle" });
}

enqueue(async () => {
  const file = await request("file");
  await openFile(file);
  startText();
  startTimeline();
  startInspector();
  startStage(); // after the timeline, whose height decides the stage's
  startBackdrop();
  startPlaying(file.pad);
  startKeys();
  // A run belongs to its page's stream, so the page is not ready until that is open.
  await new Promise((resolve) => listen(onNews, (connected) => resolve(onConnection(connected))));
});
