// The tests read errors as the command words them, without paying for a process each. library/service reads the library's.
import { speakOfFlags } from '../../src/core/wording.js';

speakOfFlags();
