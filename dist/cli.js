#!/usr/bin/env node
(()=>{"use strict";var __webpack_modules__={57523:((__unused_webpack_module,__webpack_exports__2,__nccwpck_require__2)=>{__nccwpck_require__2.d(__webpack_exports__2,{GH:()=>startOf,Jt:()=>disarm,TN:()=>oneLine,g$:()=>printable,pC:()=>wholeWords});const TERMINAL_SEQUENCE=/(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]/g,CONTROL=/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069\ufeff]/gu,LINE_BREAK=/\r\n?|[\x85\u2028\u2029]/g,COMMAND=new RegExp("^[\\t\\p{Zs}\\p{DI\
}]*:(?=\\p{DI}*:)","gmu"),LEGACY_COMMAND=new RegExp("#\\p{DI}*#(?=\\p{DI}*\\[)","gu");function printable(text){return text.replace(LINE_BREAK,`
`).replace(TERMINAL_SEQUENCE,"").replace(CONTROL,"")}function disarm(text){return printable(text).replace(COMMAND,"$& ").replace(LEGACY_COMMAND,"$& ")}function oneLine(text,maxLength=Number.POSITIVE_INFINITY){const line=disarm(printable(text).replace(/\s+/g," ").trim());return line.length<=maxLength?line:`${startOf(line,maxLength-1).trimEnd()}\u2026`}function wholeWords(text,maxLength){const line=oneLine(text);if(line.length<=maxLength)return line;let end=startOf(line,maxLength-1).length;for(;end>
0&&/^[!-~]{2}$/.test(line.slice(end-1,end+1));)end--;return`${line.slice(0,end).trimEnd()}\u2026`}function startOf(text,maxLength){if(text.length<=maxLength)return text;const end=Math.max(0,Math.floor(maxLength));return text.slice(0,new Intl.Segmenter().segment(text.slice(0,end+2)).containing(end)?.index)}}),8745:((__unused_webpack_module,__webpack_exports__2,__nccwpck_require__2)=>{__nccwpck_require__2.d(__webpack_exports__2,{$N:()=>codeOf,bD:()=>messageOf,eb:()=>UsageError,yo:()=>UserError});class UserError extends Error{remedy;constructor(message,remedy,options){
super(message,options),this.remedy=remedy}}class UsageError extends UserError{}function messageOf(error){return error instanceof Error?error.message:String(error)}function codeOf(error){return error instanceof Error&&"code"in error?String(error.code):void 0}}),79558:((__unused_webpack_module,__webpack_exports__2,__nccwpck_require__2)=>{__nccwpck_require__2.d(__webpack_exports__2,{FR:()=>printHelp,Q2:()=>printJson,tj:()=>printLines});var _base_gate_log_js__WEBPACK_IMPORTED_MODULE_0__=__nccwpck_require__2(
57523);function printLines(output,...lines){output.write(`${(0,_base_gate_log_js__WEBPACK_IMPORTED_MODULE_0__.Jt)(lines.join(`
`))}
`)}function printHelp(output,usage2){return output.write(usage2),0}function printJson({stdout},value){stdout.write(`${JSON.stringify(value,null,2).replace(new RegExp("#(?=\\p{DI}*#)","gu"),"\\u0023")}
`)}}),72886:((__unused_webpack_module,__webpack_exports__2,__nccwpck_require__2)=>{__nccwpck_require__2.d(__webpack_exports__2,{W3:()=>RUN_USAGE,Zu:()=>EXECUTION_USAGE,rU:()=>EVAL_USAGE,u_:()=>USAGE,yt:()=>DIFF_USAGE});const USAGE=`Usage: hank COMMAND [options]

  validate [PATH...]   Check hanks, with no key
  run PATH             Run a hank, or go on where it stopped
  plan PATH            Say what a run would reuse and redo, and why
  prompt PATH ID       Print a codon's prompts, as its agent would get them
  eval PATH            Score a hank on cases, or compare two versions or models
  status               Show where an execution stands
  checkpoints          List its checkpoints
  report               Write its report.html
  diff A B             Compare two executions, or two runs of one
  approve [COMMIT]     Let it go on after a pause for approval
  revise TEXT          Have a result reworked, with this feedback
  answer TEXT          Answer its agent's question
  skip ID              Pass over a codon or a task
  rollback TARGET      Go back to a checkpoint: ID, ID:KIND or a commit prefix
  restart              Go back to the start
  retry                Run it again with the same arguments
  init [DIR]           Scaffold a hank, or copy a built-in one, and write its workflow
  explain RULE         Describe a validation rule

"hank COMMAND --help" lists a command's options.
`,RUN_USAGE=`Usage: hank run PATH [options]
       hank plan PATH [options]

PATH is a hank file, its directory, builtin:pr-review, builtin:work-item or builtin:task,
or an address in another repository: URL#REF:PATH, or github:OWNER/REPO#REF:PATH.
"run" reuses finished work and runs the rest; "plan" only says which is which.

  --rehearse            Run rehearsal/<codon id>.sh in each agent's place: no model, no key
  --replay PATH         Run the agents on the answers that a live run recorded: no model, no key
  --data PATH           The input, a file or a directory; - reads stdin (default: .)
  -i, --input TEXT      The input, as text
  --base REF            Treat the work tree as a pull request against REF, to review it before a push
  -m, --model M         Run every codon on M, or with ID=M one codon or loop; repeatable
  --instructions TEXT   Add this to every codon's system prompt
  --set NAME=VALUE      Set one of the hank's parameters; repeatable
  --max-cost USD        Pause once this run has spent this much
  --max-time SECONDS    Pause after this long
  --until ID            Pause after this codon, or after this item
  --only ID             Run just this codon, anew, and pause
  --items GLOB          Try the "each" loops on only these items; repeatable
  -n, --start-new       Reuse nothing; the old checkpoints stay in the history
  -e, --execution DIR   Where the run lives (default: .hank/<slug>)
  --key NAME            Tell apart two executions of one hank
  -o, --output DIR      Copy the outputs here too
  --overwrite-output    Replace an output of the same name instead of numbering the new one
  --remote URL          Push checkpoints to this repository, and resume from it
  --branch NAME         ... on this branch
  --reuse-from SOURCE   Also take results and answers from this checkpoint branch or execution directory; repeatable
  --workspace KIND      empty (default), or repo to work on a copy of the repository
  --deliver-partial     Apply the change to the repository even if the work is unfinished
  --pass-env NAME       Pass this variable to rigs and agents; repeatable
  --pass-file PATH      Let them read this credential file of the checkout; repeatable
  --isolation LEVEL     auto (default), required (for a rehearsal too) or off
  --network HOSTS       What rigs and agents may reach: hosts, none or open (default: as the sidecar says, or none)
  --writable PATH       Let isolated processes write here; repeatable
  --jobs N              Iterations of a parallel loop to run at once (default: 4)
  --split N             Stop at a parallel loop, and divide it into at most N shards
  --shard N             Run only that shard of the loop, and push it to a branch of its own
  --join                Merge the shards, and finish
  --ignore-rig-failures Go on after any rig step fails
  --compat VERSION      0.9, 0.11 or 0.13 (default: what the hank's $schema says, or 0.11)
  --fail-on SEVERITY    Exit with 1 for missing work, or a finding this grave: error, warning, notice, partial or never (default)
  --json                Print the result as JSON, and progress to stderr

Exit codes: 0 completed, 1 invalid or failed, 2 bad usage, 3 paused, 128+n after signal n.
`,EVAL_USAGE=`Usage: hank eval PATH --cases DIR [options]

Runs the hank on each case, a directory with data/ and case.json, and scores the result.

  --cases DIR           The cases, or one of them
  --repeat N            Samples of each case (default: 1)
  --against REF         Compare with the hank as this commit has it
  -m, --model M         Compare with the hank on M or ID=M, or compare two models. With --against, it is for both sides
  --min-pass-rate RATE  Exit with 1 below this rate, from 0 to 1
  --fail-on-regression  Exit with 1 if a case broke or worsened, or the hank is worse beyond the noise
  --max-cost USD        Stop once all samples and judges together have spent this much
  --max-time SECONDS    Stop after this long
  --jobs N              Samples to run at once (default: 4)
  -n, --start-new       Draw every sample anew
  --json                Print the result as JSON, and progress to stderr

As for "hank run": --rehearse, --set, --instructions, --key, --workspace, --pass-env, --pass-file, --isolation, --network,
--writable and --compat.

Exit codes: 0 scored, 1 a gate failed or samples could not run, 2 bad usage or cases, 3 stopped at a ceiling, 128+n after signal n.
`,DIFF_USAGE=`Usage: hank diff A B [options]

Shows what differs in outputs, handoffs, findings, cost and time, by codon. It writes nothing.
A and B are each an execution's directory, DIR@N for its run N, or a bare N.

  -e, --execution DIR   The execution of a bare N (default: the one in .hank/)
  --remote URL          A and B may also be checkpoint branches of this repository
  --branch NAME         ... and a bare N is a run of this one
  --json                Print JSON, with every line that differs
`,EXECUTION_USAGE=`Usage: hank status | checkpoints | report [options]
       hank approve [COMMIT] | revise TEXT | answer TEXT | skip ID | rollback TARGET | restart | retry [options]

  -e, --execution DIR   The execution (default: the one in .hank/)
  --remote URL          Work on a checkpoint branch of this repository
  --branch NAME         ... namely this one
  --json                status, checkpoints, retry: print JSON
  -o, --output FILE     report: where to write it (default: report.html in the execution)

TARGET is ID (that codon's completion), ID:KIND or a commit prefix, as "hank checkpoints" lists them.
approve, revise, answer, skip, rollback and restart only record the decision. The next run acts on it.
`}),21869:(module2=>{module2.exports=require("./libraries/ajv/index.js")}),82614:(module2=>{module2.exports=require("./libraries/draft07/index.js")}),1589:(module2=>{module2.exports=require("./libraries/draft2019/index.js")}),95089:(module2=>{module2.exports=require("./libraries/draft2020/index.js")}),56908:(module2=>{module2.exports=require("./libraries/eta/index.js")}),13698:(module2=>{module2.exports=require("./libraries/evalCase-shape/index.js")}),20184:(module2=>{module2.exports=require("./\
libraries/hank-shape/index.js")}),53206:(module2=>{module2.exports=require("./libraries/ignore/index.js")}),90405:(module2=>{module2.exports=require("./libraries/jsonc/index.js")}),30858:(module2=>{module2.exports=require("./libraries/picomatch/index.js")}),31088:(module2=>{module2.exports=require("./libraries/sentinel-shape/index.js")}),66375:(module2=>{module2.exports=require("./libraries/settings-shape/index.js")}),11397:(module2=>{module2.exports=require("./libraries/sidecar-shape/index.js")}),
42613:(module2=>{module2.exports=require("assert")}),20181:(module2=>{module2.exports=require("buffer")}),35317:(module2=>{module2.exports=require("child_process")}),76982:(module2=>{module2.exports=require("crypto")}),24434:(module2=>{module2.exports=require("events")}),79896:(module2=>{module2.exports=require("fs")}),58611:(module2=>{module2.exports=require("http")}),65692:(module2=>{module2.exports=require("https")}),69278:(module2=>{module2.exports=require("net")}),34589:(module2=>{module2.exports=
require("node:assert")}),16698:(module2=>{module2.exports=require("node:async_hooks")}),4573:(module2=>{module2.exports=require("node:buffer")}),31421:(module2=>{module2.exports=require("node:child_process")}),37540:(module2=>{module2.exports=require("node:console")}),77598:(module2=>{module2.exports=require("node:crypto")}),53053:(module2=>{module2.exports=require("node:diagnostics_channel")}),40610:(module2=>{module2.exports=require("node:dns")}),71553:(module2=>{module2.exports=require("node:\
dns/promises")}),78474:(module2=>{module2.exports=require("node:events")}),73024:(module2=>{module2.exports=require("node:fs")}),51455:(module2=>{module2.exports=require("node:fs/promises")}),37067:(module2=>{module2.exports=require("node:http")}),32467:(module2=>{module2.exports=require("node:http2")}),44708:(module2=>{module2.exports=require("node:https")}),77030:(module2=>{module2.exports=require("node:net")}),48161:(module2=>{module2.exports=require("node:os")}),76760:(module2=>{module2.exports=
require("node:path")}),53916:(module2=>{module2.exports=require("node:path/posix")}),643:(module2=>{module2.exports=require("node:perf_hooks")}),1708:(module2=>{module2.exports=require("node:process")}),41792:(module2=>{module2.exports=require("node:querystring")}),57075:(module2=>{module2.exports=require("node:stream")}),38321:(module2=>{module2.exports=require("node:stream/consumers")}),46466:(module2=>{module2.exports=require("node:stream/promises")}),37830:(module2=>{module2.exports=require(
"node:stream/web")}),46193:(module2=>{module2.exports=require("node:string_decoder")}),58500:(module2=>{module2.exports=require("node:timers/promises")}),41692:(module2=>{module2.exports=require("node:tls")}),73136:(module2=>{module2.exports=require("node:url")}),57975:(module2=>{module2.exports=require("node:util")}),73429:(module2=>{module2.exports=require("node:util/types")}),30714:(module2=>{module2.exports=require("node:vm")}),75919:(module2=>{module2.exports=require("node:worker_threads")}),
38522:(module2=>{module2.exports=require("node:zlib")}),70857:(module2=>{module2.exports=require("os")}),16928:(module2=>{module2.exports=require("path")}),932:(module2=>{module2.exports=require("process")}),83480:(module2=>{module2.exports=require("querystring")}),2203:(module2=>{module2.exports=require("stream")}),13193:(module2=>{module2.exports=require("string_decoder")}),53557:(module2=>{module2.exports=require("timers")}),64756:(module2=>{module2.exports=require("tls")}),52018:(module2=>{module2.
exports=require("tty")}),87016:(module2=>{module2.exports=require("url")}),39023:(module2=>{module2.exports=require("util")}),28167:(module2=>{module2.exports=require("worker_threads")}),43106:(module2=>{module2.exports=require("zlib")})},__webpack_module_cache__={};function __nccwpck_require__(moduleId){var cachedModule=__webpack_module_cache__[moduleId];if(cachedModule!==void 0)return cachedModule.exports;var module2=__webpack_module_cache__[moduleId]={exports:{}},threw=!0;try{__webpack_modules__[moduleId].
call(module2.exports,module2,module2.exports,__nccwpck_require__),threw=!1}finally{threw&&delete __webpack_module_cache__[moduleId]}return module2.exports}__nccwpck_require__.m=__webpack_modules__,typeof __nccwpck_require__<"u"&&(__nccwpck_require__.ab=__dirname+"/"),__nccwpck_require__.n=module2=>{var getter=module2&&module2.__esModule?()=>module2.default:()=>module2;return __nccwpck_require__.d(getter,{a:getter}),getter},(()=>{var getProto=Object.getPrototypeOf?obj=>Object.getPrototypeOf(obj):
obj=>obj.__proto__,leafPrototypes;__nccwpck_require__.t=function(value,mode){if(mode&1&&(value=this(value)),mode&8||typeof value=="object"&&value&&(mode&4&&value.__esModule||mode&16&&typeof value.then=="function"))return value;var ns=Object.create(null);__nccwpck_require__.r(ns);var def={};leafPrototypes=leafPrototypes||[null,getProto({}),getProto([]),getProto(getProto)];for(var current=mode&2&&value;typeof current=="object"&&!~leafPrototypes.indexOf(current);current=getProto(current))Object.getOwnPropertyNames(
current).forEach(key=>def[key]=()=>value[key]);return def.default=()=>value,__nccwpck_require__.d(ns,def),ns}})(),__nccwpck_require__.d=(exports,definition)=>{for(var key in definition)__nccwpck_require__.o(definition,key)&&!__nccwpck_require__.o(exports,key)&&Object.defineProperty(exports,key,{enumerable:!0,get:definition[key]})},__nccwpck_require__.f={},__nccwpck_require__.e=chunkId=>Promise.all(Object.keys(__nccwpck_require__.f).reduce((promises,key)=>(__nccwpck_require__.f[key](chunkId,promises),
promises),[])),__nccwpck_require__.u=chunkId=>""+chunkId+".index.js",__nccwpck_require__.o=(obj,prop)=>Object.prototype.hasOwnProperty.call(obj,prop),__nccwpck_require__.r=exports=>{typeof Symbol<"u"&&Symbol.toStringTag&&Object.defineProperty(exports,Symbol.toStringTag,{value:"Module"}),Object.defineProperty(exports,"__esModule",{value:!0})},(()=>{var installedChunks={8792:1},installChunk=chunk=>{var moreModules=chunk.modules,chunkIds=chunk.ids,runtime=chunk.runtime;for(var moduleId in moreModules)
__nccwpck_require__.o(moreModules,moduleId)&&(__nccwpck_require__.m[moduleId]=moreModules[moduleId]);runtime&&runtime(__nccwpck_require__);for(var i=0;i<chunkIds.length;i++)installedChunks[chunkIds[i]]=1};__nccwpck_require__.f.require=(chunkId,promises)=>{installedChunks[chunkId]||installChunk(require("./"+__nccwpck_require__.u(chunkId)))}})();var __webpack_exports__={},external_node_fs_=__nccwpck_require__(73024),external_node_path_=__nccwpck_require__(76760);const VERSION="2.0.0";var user_error=__nccwpck_require__(
8745),print=__nccwpck_require__(79558),usage=__nccwpck_require__(72886);const COMMANDS={validate:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(3198),__nccwpck_require__.e(2235),__nccwpck_require__.e(1666)]).then(__nccwpck_require__.bind(__nccwpck_require__,17843))).validate,init:async()=>(await __nccwpck_require__.e(1510).then(__nccwpck_require__.bind(__nccwpck_require__,61510))).init,explain:async()=>(await __nccwpck_require__.e(9416).then(__nccwpck_require__.bind(
__nccwpck_require__,89416))).explain,run:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(298),__nccwpck_require__.e(3854),__nccwpck_require__.e(3198),__nccwpck_require__.e(2235),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.e(6016),__nccwpck_require__.e(6117),__nccwpck_require__.e(1507),__nccwpck_require__.e(9701),__nccwpck_require__.e(4399),__nccwpck_require__.e(9281)]).then(__nccwpck_require__.bind(__nccwpck_require__,
34399))).run,plan:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(298),__nccwpck_require__.e(3854),__nccwpck_require__.e(3198),__nccwpck_require__.e(2235),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.e(6016),__nccwpck_require__.e(6117),__nccwpck_require__.e(1507),__nccwpck_require__.e(9701),__nccwpck_require__.e(4399),__nccwpck_require__.e(5417),__nccwpck_require__.e(8304)]).then(__nccwpck_require__.bind(__nccwpck_require__,
8304))).plan,eval:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(298),__nccwpck_require__.e(3854),__nccwpck_require__.e(1072),__nccwpck_require__.e(715),__nccwpck_require__.e(3198),__nccwpck_require__.e(2235),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.e(6016),__nccwpck_require__.e(6117),__nccwpck_require__.e(1507),__nccwpck_require__.e(9701),__nccwpck_require__.e(840),__nccwpck_require__.e(9619),__nccwpck_require__.
e(3848)]).then(__nccwpck_require__.bind(__nccwpck_require__,84227))).evalCommand,prompt:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(298),__nccwpck_require__.e(3854),__nccwpck_require__.e(3198),__nccwpck_require__.e(2235),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.e(6016),__nccwpck_require__.e(6117),__nccwpck_require__.e(1507),__nccwpck_require__.e(9701),__nccwpck_require__.e(4399),__nccwpck_require__.
e(5417),__nccwpck_require__.e(4847)]).then(__nccwpck_require__.bind(__nccwpck_require__,34847))).prompt,status:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.e(6016),__nccwpck_require__.e(6117),__nccwpck_require__.e(6320)]).then(__nccwpck_require__.bind(__nccwpck_require__,2081))).inspect.bind(null,"status"),checkpoints:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.
e(8343),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.e(6016),__nccwpck_require__.e(6117),__nccwpck_require__.e(6320)]).then(__nccwpck_require__.bind(__nccwpck_require__,2081))).inspect.bind(null,"checkpoints"),report:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.e(6016),__nccwpck_require__.e(6117),__nccwpck_require__.e(6320)]).then(__nccwpck_require__.
bind(__nccwpck_require__,2081))).inspect.bind(null,"report"),diff:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(7554),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.e(6016),__nccwpck_require__.e(6117),__nccwpck_require__.e(6774)]).then(__nccwpck_require__.bind(__nccwpck_require__,86460))).diff,approve:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(
298),__nccwpck_require__.e(3854),__nccwpck_require__.e(3198),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.e(6117),__nccwpck_require__.e(1507),__nccwpck_require__.e(3542)]).then(__nccwpck_require__.bind(__nccwpck_require__,9436))).steer.bind(null,"approve"),answer:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(298),__nccwpck_require__.e(3854),__nccwpck_require__.e(3198),__nccwpck_require__.e(1426),__nccwpck_require__.
e(1723),__nccwpck_require__.e(6117),__nccwpck_require__.e(1507),__nccwpck_require__.e(3542)]).then(__nccwpck_require__.bind(__nccwpck_require__,9436))).steer.bind(null,"answer"),revise:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(298),__nccwpck_require__.e(3854),__nccwpck_require__.e(3198),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.e(6117),__nccwpck_require__.e(1507),__nccwpck_require__.e(3542)]).then(
__nccwpck_require__.bind(__nccwpck_require__,9436))).steer.bind(null,"revise"),skip:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(298),__nccwpck_require__.e(3854),__nccwpck_require__.e(3198),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.e(6117),__nccwpck_require__.e(1507),__nccwpck_require__.e(3542)]).then(__nccwpck_require__.bind(__nccwpck_require__,9436))).steer.bind(null,"skip"),rollback:async()=>(await Promise.
all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(298),__nccwpck_require__.e(3854),__nccwpck_require__.e(3198),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.e(6117),__nccwpck_require__.e(1507),__nccwpck_require__.e(3542)]).then(__nccwpck_require__.bind(__nccwpck_require__,9436))).steer.bind(null,"rollback"),restart:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(298),__nccwpck_require__.
e(3854),__nccwpck_require__.e(3198),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.e(6117),__nccwpck_require__.e(1507),__nccwpck_require__.e(3542)]).then(__nccwpck_require__.bind(__nccwpck_require__,9436))).steer.bind(null,"restart"),retry:async()=>(await Promise.all([__nccwpck_require__.e(4006),__nccwpck_require__.e(8343),__nccwpck_require__.e(298),__nccwpck_require__.e(3854),__nccwpck_require__.e(3198),__nccwpck_require__.e(1426),__nccwpck_require__.e(1723),__nccwpck_require__.
e(6117),__nccwpck_require__.e(1507),__nccwpck_require__.e(3542)]).then(__nccwpck_require__.bind(__nccwpck_require__,9436))).retry,action:async()=>(await Promise.all([__nccwpck_require__.e(8343),__nccwpck_require__.e(1072),__nccwpck_require__.e(6752),__nccwpck_require__.e(7264),__nccwpck_require__.e(8288),__nccwpck_require__.e(6117),__nccwpck_require__.e(9002)]).then(__nccwpck_require__.bind(__nccwpck_require__,19002))).action};async function main(args2,host2){try{return await dispatch(args2,host2)}catch(thrown){
const error=thrown instanceof Error&&"syscall"in thrown?new user_error.yo(thrown.message):thrown;if(!(error instanceof user_error.yo))throw error;return(0,print.tj)(host2.stderr,`error: ${error.message}`,...error.remedy?[`hint: ${error.remedy}`]:[]),error instanceof user_error.eb?2:1}}async function dispatch(args2,host2){const[name,...rest]=args2;if(name===void 0)return host2.stderr.write(usage.u_),2;if(["help","--help","-h","--version"].includes(name))return host2.stdout.write(name==="--version"?
`${VERSION}
`:usage.u_),0;const load=Object.hasOwn(COMMANDS,name)?COMMANDS[name]:void 0;if(load)return(await load())(rest,host2);if(/^-|[./]/.test(name)||(0,external_node_fs_.existsSync)((0,external_node_path_.resolve)(host2.cwd,name)))return(await __nccwpck_require__.e(5375).then(__nccwpck_require__.bind(__nccwpck_require__,35375))).hankweave(args2,host2);throw new user_error.eb(`unknown command "${name}"`,'see "hank --help"')}const[,script="",...args]=process.argv;function ignoreLostReader(error){if(error.
code!=="EPIPE"&&error.code!=="EIO")throw error}const lasting=output=>output.off("error",ignoreLostReader).on("error",ignoreLostReader),host={cwd:process.cwd(),env:process.env,bundleDir:(0,external_node_path_.dirname)((0,external_node_fs_.realpathSync)(script)),get stdin(){return process.stdin},get stdout(){return lasting(process.stdout)},get stderr(){return lasting(process.stderr)}};process.exitCode=1,main(args,host).then(code=>{process.exitCode=code}),module.exports=__webpack_exports__})();
