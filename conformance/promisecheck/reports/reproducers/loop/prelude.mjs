// Puts a script on the stage of the loop layer.

import { LoopStage } from "../../../drivers/js/loop.mjs";
import { replay } from "../staged/prelude.mjs";

export const reproduce = replay.bind(null, LoopStage);
export const finish = (/** @type {LoopStage} */ stage) => stage.finish();
