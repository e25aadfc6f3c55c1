#!/usr/bin/env node
(()=>{"use strict";var __webpack_modules__={9901:((__unused_webpack_module,__webpack_exports__2,__nccwpck_require__2)=>{__nccwpck_require__2.d(__webpack_exports__2,{Q:()=>printJson,t:()=>printLines});var _gate_log_js__WEBPACK_IMPORTED_MODULE_0__=__nccwpck_require__2(5233);function printLines(output,...lines){output.write(`${(0,_gate_log_js__WEBPACK_IMPORTED_MODULE_0__.Jt)(lines.join(`
`))}
`)}function printJson({stdout},value){stdout.write(`${JSON.stringify(value,null,2).replace(new RegExp("#(?=\\p{DI}*#)","gu"),"\\u0023")}
`)}}),6885:((__unused_webpack_module,__webpack_exports__2,__nccwpck_require__2)=>{__nccwpck_require__2.d(__webpack_exports__2,{W3:()=>RUN_USAGE,Zu:()=>EXECUTION_USAGE,u_:()=>USAGE});const USAGE=`Usage: hank COMMAND [options]

  validate [PATH...]   Check hanks, with no key and no network
  run PATH             Run a hank, or go on where it stopped
  plan PATH            Say what a run would reuse and redo, and why
  status               Show where an execution stands
  checkpoints          List its checkpoints
  report               Write its report.html
  approve [COMMIT]     Let it go on after a pause for approval
  answer TEXT          Answer its agent's question
  skip ID              Pass over a codon or a task
  rollback TARGET      Go back to a checkpoint: ID, ID:KIND or a commit prefix
  restart              Go back to the start
  retry                Run it again with the same arguments
  init [DIR]           Scaffold a hank and its workflow
  explain RULE         Describe a validation rule

"hank COMMAND --help" lists a command's options.
`,RUN_USAGE=`Usage: hank run PATH [options]
       hank plan PATH [options]

PATH is a hank file or its directory. "run" reuses finished work and runs the rest; "plan" only says which is which.

  --rehearse            Run rehearsal/<codon id>.sh in each agent's place: no model, no key
  --data PATH           The input, a file or a directory; - reads stdin (default: .)
  -i, --input TEXT      The input, as text
  -m, --model M         Run every codon on M
  --max-cost USD        Pause once this run has spent this much
  --max-time SECONDS    Pause after this long
  -n, --start-new       Reuse nothing; the old checkpoints stay in the history
  -e, --execution DIR   Where the run lives (default: .hank/<slug>)
  --key NAME            Tell apart two executions of one hank
  -o, --output DIR      Copy the outputs here too
  --overwrite-output    Replace an output of the same name instead of numbering the new one
  --remote URL          Push checkpoints to this repository, and resume from it
  --branch NAME         ... on this branch
  --workspace KIND      empty (default), or repo to work on a copy of the repository
  --pass-env NAME       Pass this variable to rigs and agents; repeatable
  --isolation LEVEL     auto (default), required or off
  --writable PATH       Let isolated processes write here; repeatable
  --jobs N              Iterations of a parallel loop to run at once (default: 4)
  --split N             Stop at a parallel loop, and divide it into at most N shards
  --shard N             Run only that shard of the loop, and push it to a branch of its own
  --join                Merge the shards, and finish
  --ignore-rig-failures Go on after any rig step fails
  --compat VERSION      0.11 or 0.13 (default: 0.11, unless the hank's $schema says 0.13)
  --json                Print the result as JSON, and progress to stderr

Exit codes: 0 completed, 1 invalid or failed, 2 bad usage, 3 paused, 128+n after signal n.
`,EXECUTION_USAGE=`Usage: hank status | checkpoints | report [options]
       hank approve [COMMIT] | answer TEXT | skip ID | rollback TARGET | restart | retry [options]

  -e, --execution DIR   The execution (default: the one in .hank/)
  --remote URL          Work on a checkpoint branch of this repository
  --branch NAME         ... namely this one
  --json                status, checkpoints, retry: print JSON
  -o, --output FILE     report: where to write it (default: report.html in the execution)

TARGET is ID (that codon's completion), ID:KIND or a commit prefix, as "hank checkpoints" lists them.
approve, answer, skip, rollback and restart only record the decision. The next run acts on it.
`}),5233:((__unused_webpack_module,__webpack_exports__2,__nccwpck_require__2)=>{__nccwpck_require__2.d(__webpack_exports__2,{GH:()=>startOf,Jt:()=>disarm,TN:()=>oneLine,g$:()=>printable,pC:()=>wholeWords});const TERMINAL_SEQUENCE=/(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]/g,CONTROL=/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069\ufeff]/gu,LINE_BREAK=/\r\n?|[\x85\u2028\u2029]/g,COMMAND=new RegExp("^[\\t\\p{Zs}\\p{DI}]*:(?=\\p{DI}*:)","gmu"),LEGACY_COMMAND=new RegExp(
"#\\p{DI}*#(?=\\p{DI}*\\[)","gu");function printable(text){return text.replace(LINE_BREAK,`
`).replace(TERMINAL_SEQUENCE,"").replace(CONTROL,"")}function disarm(text){return printable(text).replace(COMMAND,"$& ").replace(LEGACY_COMMAND,"$& ")}function oneLine(text,maxLength=Number.POSITIVE_INFINITY){const line=disarm(printable(text).replace(/\s+/g," ").trim());return line.length<=maxLength?line:`${startOf(line,maxLength-1).trimEnd()}\u2026`}function wholeWords(text,maxLength){const line=oneLine(text);if(line.length<=maxLength)return line;let end=startOf(line,maxLength-1).length;for(;end>
0&&/^[!-~]{2}$/.test(line.slice(end-1,end+1));)end--;return`${line.slice(0,end).trimEnd()}\u2026`}function startOf(text,maxLength){if(text.length<=maxLength)return text;const end=Math.max(0,Math.floor(maxLength));return text.slice(0,new Intl.Segmenter().segment(text.slice(0,end+2)).containing(end)?.index)}}),6983:((__unused_webpack_module,__webpack_exports__2,__nccwpck_require__2)=>{__nccwpck_require__2.d(__webpack_exports__2,{$N:()=>codeOf,bD:()=>messageOf,eb:()=>UsageError,yo:()=>UserError});class UserError extends Error{remedy;constructor(message,remedy,options){
super(message,options),this.remedy=remedy}}class UsageError extends UserError{}function messageOf(error){return error instanceof Error?error.message:String(error)}function codeOf(error){return error instanceof Error&&"code"in error?String(error.code):void 0}}),2613:(module2=>{module2.exports=require("assert")}),181:(module2=>{module2.exports=require("buffer")}),4434:(module2=>{module2.exports=require("events")}),9896:(module2=>{module2.exports=require("fs")}),8611:(module2=>{module2.exports=require(
"http")}),5692:(module2=>{module2.exports=require("https")}),9278:(module2=>{module2.exports=require("net")}),4589:(module2=>{module2.exports=require("node:assert")}),6698:(module2=>{module2.exports=require("node:async_hooks")}),4573:(module2=>{module2.exports=require("node:buffer")}),1421:(module2=>{module2.exports=require("node:child_process")}),7540:(module2=>{module2.exports=require("node:console")}),7598:(module2=>{module2.exports=require("node:crypto")}),3053:(module2=>{module2.exports=require(
"node:diagnostics_channel")}),610:(module2=>{module2.exports=require("node:dns")}),8474:(module2=>{module2.exports=require("node:events")}),3024:(module2=>{module2.exports=require("node:fs")}),1455:(module2=>{module2.exports=require("node:fs/promises")}),7067:(module2=>{module2.exports=require("node:http")}),2467:(module2=>{module2.exports=require("node:http2")}),7030:(module2=>{module2.exports=require("node:net")}),8161:(module2=>{module2.exports=require("node:os")}),6760:(module2=>{module2.exports=
require("node:path")}),1535:(module2=>{module2.exports=require("node:path/posix")}),643:(module2=>{module2.exports=require("node:perf_hooks")}),1792:(module2=>{module2.exports=require("node:querystring")}),481:(module2=>{module2.exports=require("node:readline")}),7075:(module2=>{module2.exports=require("node:stream")}),8321:(module2=>{module2.exports=require("node:stream/consumers")}),6466:(module2=>{module2.exports=require("node:stream/promises")}),6193:(module2=>{module2.exports=require("node:\
string_decoder")}),8500:(module2=>{module2.exports=require("node:timers/promises")}),1692:(module2=>{module2.exports=require("node:tls")}),3136:(module2=>{module2.exports=require("node:url")}),7975:(module2=>{module2.exports=require("node:util")}),3429:(module2=>{module2.exports=require("node:util/types")}),714:(module2=>{module2.exports=require("node:vm")}),5919:(module2=>{module2.exports=require("node:worker_threads")}),8522:(module2=>{module2.exports=require("node:zlib")}),857:(module2=>{module2.
exports=require("os")}),6928:(module2=>{module2.exports=require("path")}),2203:(module2=>{module2.exports=require("stream")}),3193:(module2=>{module2.exports=require("string_decoder")}),4756:(module2=>{module2.exports=require("tls")}),9023:(module2=>{module2.exports=require("util")}),3106:(module2=>{module2.exports=require("zlib")})},__webpack_module_cache__={};function __nccwpck_require__(moduleId){var cachedModule=__webpack_module_cache__[moduleId];if(cachedModule!==void 0)return cachedModule.
exports;var module2=__webpack_module_cache__[moduleId]={exports:{}},threw=!0;try{__webpack_modules__[moduleId].call(module2.exports,module2,module2.exports,__nccwpck_require__),threw=!1}finally{threw&&delete __webpack_module_cache__[moduleId]}return module2.exports}__nccwpck_require__.m=__webpack_modules__,typeof __nccwpck_require__<"u"&&(__nccwpck_require__.ab=__dirname+"/"),__nccwpck_require__.n=module2=>{var getter=module2&&module2.__esModule?()=>module2.default:()=>module2;return __nccwpck_require__.
d(getter,{a:getter}),getter},(()=>{var getProto=Object.getPrototypeOf?obj=>Object.getPrototypeOf(obj):obj=>obj.__proto__,leafPrototypes;__nccwpck_require__.t=function(value,mode){if(mode&1&&(value=this(value)),mode&8||typeof value=="object"&&value&&(mode&4&&value.__esModule||mode&16&&typeof value.then=="function"))return value;var ns=Object.create(null);__nccwpck_require__.r(ns);var def={};leafPrototypes=leafPrototypes||[null,getProto({}),getProto([]),getProto(getProto)];for(var current=mode&2&&
value;typeof current=="object"&&!~leafPrototypes.indexOf(current);current=getProto(current))Object.getOwnPropertyNames(current).forEach(key=>def[key]=()=>value[key]);return def.default=()=>value,__nccwpck_require__.d(ns,def),ns}})(),__nccwpck_require__.d=(exports,definition)=>{for(var key in definition)__nccwpck_require__.o(definition,key)&&!__nccwpck_require__.o(exports,key)&&Object.defineProperty(exports,key,{enumerable:!0,get:definition[key]})},__nccwpck_require__.f={},__nccwpck_require__.e=chunkId=>Promise.
all(Object.keys(__nccwpck_require__.f).reduce((promises,key)=>(__nccwpck_require__.f[key](chunkId,promises),promises),[])),__nccwpck_require__.u=chunkId=>""+chunkId+".index.js",__nccwpck_require__.o=(obj,prop)=>Object.prototype.hasOwnProperty.call(obj,prop),__nccwpck_require__.r=exports=>{typeof Symbol<"u"&&Symbol.toStringTag&&Object.defineProperty(exports,Symbol.toStringTag,{value:"Module"}),Object.defineProperty(exports,"__esModule",{value:!0})},(()=>{var installedChunks={792:1},installChunk=chunk=>{
var moreModules=chunk.modules,chunkIds=chunk.ids,runtime=chunk.runtime;for(var moduleId in moreModules)__nccwpck_require__.o(moreModules,moduleId)&&(__nccwpck_require__.m[moduleId]=moreModules[moduleId]);runtime&&runtime(__nccwpck_require__);for(var i=0;i<chunkIds.length;i++)installedChunks[chunkIds[i]]=1};__nccwpck_require__.f.require=(chunkId,promises)=>{installedChunks[chunkId]||installChunk(require("./"+__nccwpck_require__.u(chunkId)))}})();var __webpack_exports__={},external_node_fs_=__nccwpck_require__(
3024),external_node_path_=__nccwpck_require__(6760);const VERSION="1.0.0";var user_error=__nccwpck_require__(6983),print=__nccwpck_require__(9901),usage=__nccwpck_require__(6885);const COMMANDS={validate:async()=>(await Promise.all([__nccwpck_require__.e(759),__nccwpck_require__.e(547),__nccwpck_require__.e(508),__nccwpck_require__.e(692),__nccwpck_require__.e(134)]).then(__nccwpck_require__.bind(__nccwpck_require__,134))).validate,init:async()=>(await __nccwpck_require__.e(241).then(__nccwpck_require__.
bind(__nccwpck_require__,241))).init,explain:async()=>(await __nccwpck_require__.e(687).then(__nccwpck_require__.bind(__nccwpck_require__,4687))).explain,run:async()=>(await Promise.all([__nccwpck_require__.e(759),__nccwpck_require__.e(547),__nccwpck_require__.e(343),__nccwpck_require__.e(508),__nccwpck_require__.e(692),__nccwpck_require__.e(452),__nccwpck_require__.e(689),__nccwpck_require__.e(226),__nccwpck_require__.e(290),__nccwpck_require__.e(50)]).then(__nccwpck_require__.bind(__nccwpck_require__,
6547))).run,plan:async()=>(await Promise.all([__nccwpck_require__.e(759),__nccwpck_require__.e(547),__nccwpck_require__.e(343),__nccwpck_require__.e(508),__nccwpck_require__.e(692),__nccwpck_require__.e(452),__nccwpck_require__.e(689),__nccwpck_require__.e(226),__nccwpck_require__.e(290),__nccwpck_require__.e(28)]).then(__nccwpck_require__.bind(__nccwpck_require__,6224))).plan,status:async()=>(await Promise.all([__nccwpck_require__.e(759),__nccwpck_require__.e(343),__nccwpck_require__.e(452),__nccwpck_require__.
e(689),__nccwpck_require__.e(226),__nccwpck_require__.e(813)]).then(__nccwpck_require__.bind(__nccwpck_require__,8013))).inspect.bind(null,"status"),checkpoints:async()=>(await Promise.all([__nccwpck_require__.e(759),__nccwpck_require__.e(343),__nccwpck_require__.e(452),__nccwpck_require__.e(689),__nccwpck_require__.e(226),__nccwpck_require__.e(813)]).then(__nccwpck_require__.bind(__nccwpck_require__,8013))).inspect.bind(null,"checkpoints"),report:async()=>(await Promise.all([__nccwpck_require__.
e(759),__nccwpck_require__.e(343),__nccwpck_require__.e(452),__nccwpck_require__.e(689),__nccwpck_require__.e(226),__nccwpck_require__.e(813)]).then(__nccwpck_require__.bind(__nccwpck_require__,8013))).inspect.bind(null,"report"),approve:async()=>(await Promise.all([__nccwpck_require__.e(759),__nccwpck_require__.e(547),__nccwpck_require__.e(343),__nccwpck_require__.e(692),__nccwpck_require__.e(452),__nccwpck_require__.e(689),__nccwpck_require__.e(290),__nccwpck_require__.e(839)]).then(__nccwpck_require__.
bind(__nccwpck_require__,3511))).steer.bind(null,"approve"),answer:async()=>(await Promise.all([__nccwpck_require__.e(759),__nccwpck_require__.e(547),__nccwpck_require__.e(343),__nccwpck_require__.e(692),__nccwpck_require__.e(452),__nccwpck_require__.e(689),__nccwpck_require__.e(290),__nccwpck_require__.e(839)]).then(__nccwpck_require__.bind(__nccwpck_require__,3511))).steer.bind(null,"answer"),skip:async()=>(await Promise.all([__nccwpck_require__.e(759),__nccwpck_require__.e(547),__nccwpck_require__.
e(343),__nccwpck_require__.e(692),__nccwpck_require__.e(452),__nccwpck_require__.e(689),__nccwpck_require__.e(290),__nccwpck_require__.e(839)]).then(__nccwpck_require__.bind(__nccwpck_require__,3511))).steer.bind(null,"skip"),rollback:async()=>(await Promise.all([__nccwpck_require__.e(759),__nccwpck_require__.e(547),__nccwpck_require__.e(343),__nccwpck_require__.e(692),__nccwpck_require__.e(452),__nccwpck_require__.e(689),__nccwpck_require__.e(290),__nccwpck_require__.e(839)]).then(__nccwpck_require__.
bind(__nccwpck_require__,3511))).steer.bind(null,"rollback"),restart:async()=>(await Promise.all([__nccwpck_require__.e(759),__nccwpck_require__.e(547),__nccwpck_require__.e(343),__nccwpck_require__.e(692),__nccwpck_require__.e(452),__nccwpck_require__.e(689),__nccwpck_require__.e(290),__nccwpck_require__.e(839)]).then(__nccwpck_require__.bind(__nccwpck_require__,3511))).steer.bind(null,"restart"),retry:async()=>(await Promise.all([__nccwpck_require__.e(759),__nccwpck_require__.e(547),__nccwpck_require__.
e(343),__nccwpck_require__.e(692),__nccwpck_require__.e(452),__nccwpck_require__.e(689),__nccwpck_require__.e(290),__nccwpck_require__.e(839)]).then(__nccwpck_require__.bind(__nccwpck_require__,3511))).retry,action:async()=>(await Promise.all([__nccwpck_require__.e(343),__nccwpck_require__.e(72),__nccwpck_require__.e(357),__nccwpck_require__.e(657)]).then(__nccwpck_require__.bind(__nccwpck_require__,1657))).action};async function main(args2,host2){try{return await dispatch(args2,host2)}catch(thrown){
const error=thrown instanceof Error&&"syscall"in thrown?new user_error.yo(thrown.message):thrown;if(!(error instanceof user_error.yo))throw error;return(0,print.t)(host2.stderr,`error: ${error.message}`,...error.remedy?[`hint: ${error.remedy}`]:[]),error instanceof user_error.eb?2:1}}async function dispatch(args2,host2){const[name,...rest]=args2;if(name===void 0)return host2.stderr.write(usage.u_),2;if(["help","--help","-h","--version"].includes(name))return host2.stdout.write(name==="--version"?
`${VERSION}
`:usage.u_),0;const load=Object.hasOwn(COMMANDS,name)?COMMANDS[name]:void 0;if(load)return(await load())(rest,host2);if(/^-|[./]/.test(name)||(0,external_node_fs_.existsSync)((0,external_node_path_.resolve)(host2.cwd,name)))return(await __nccwpck_require__.e(236).then(__nccwpck_require__.bind(__nccwpck_require__,5236))).hankweave(args2,host2);throw new user_error.eb(`unknown command "${name}"`,'see "hank --help"')}const[,script="",...args]=process.argv;function ignoreLostReader(error){if(error.code!==
"EPIPE"&&error.code!=="EIO")throw error}const lasting=output=>output.off("error",ignoreLostReader).on("error",ignoreLostReader),host={cwd:process.cwd(),env:process.env,bundleDir:(0,external_node_path_.dirname)((0,external_node_fs_.realpathSync)(script)),get stdin(){return process.stdin},get stdout(){return lasting(process.stdout)},get stderr(){return lasting(process.stderr)}};process.exitCode=1,main(args,host).then(code=>{process.exitCode=code}),module.exports=__webpack_exports__})();
