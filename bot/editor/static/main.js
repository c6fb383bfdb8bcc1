// The page's start: opening the file, starting each view, and passing on the server's news.

import { listen, request } from "./api.js";
import { startBackdrop } from "./backdrop.js";
import { noticeDisk, openFile } from "./disk.js";
import { $ } from "./dom.js";
import { plan, redo, undo } from "./editing.js";
import { startFaults } from "./faults.js";
import { startGame } from "./game.js";
import { showHistory } from "./history.js";
import { startInspector } from "./inspector.js";
import { startKeys } from "./keys.js";
import { startNewSteps } from "./new-step.js";
import { startOptions } from "./options.js";
import { noticeRun, startPlaying } from "./playing.js";
import { enqueue } from "./queue.js";
import { startRecording } from "./recording.js";
import { startScreenForm } from "./screen-form.js";
import { startScreens } from "./screens.js";
import { startStageBar } from "./stage-bar.js";
import { startStage } from "./stage.js";
import { update, watch } from "./state.js";
import { startText } from "./text.js";
import { startTimeline } from "./timeline.js";
import { isUnfinished, stepBack } from "./unfinished.js";

let heard = null;

function onNews(news) {
  if (news.revision !== heard?.revision || news.exists !== heard?.exists) noticeDisk(news);
  if (heard && news.stages !== heard.stages) enqueue(() => plan(true));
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
  showHistory();
  watch(["draft", "pins"], showHistory);
  $("undo").onclick = () => (isUnfinished() ? stepBack() : undo());
  $("redo").onclick = redo;
  startText();
  startFaults();
  startTimeline();
  startInspector();
  startStageBar(); // after the timeline, whose height decides the stage's
  startStage();
  startBackdrop();
  startGame(file.sensors);
  startScreens();
  startScreenForm();
  startNewSteps();
  startOptions();
  startPlaying(file.pad);
  startRecording(file.pad);
  startKeys();
  // A run belongs to its page's stream, so the page is not ready until that is open.
  await new Promise((resolve) => listen(onNews, (connected) => resolve(onConnection(connected))));
});
