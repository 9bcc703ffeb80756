// Puts a script on the stage of the pool layer.

import { PoolStage } from "../../../drivers/js/pool.mjs";
import { replay } from "../staged/prelude.mjs";

export const reproduce = replay.bind(null, PoolStage);
export const finish = (/** @type {PoolStage} */ stage) => stage.finish();
