"use strict";exports.id=241,exports.ids=[241],exports.modules={241:((__unused_webpack_module,__webpack_exports__,__webpack_require__)=>{__webpack_require__.r(__webpack_exports__),__webpack_require__.d(__webpack_exports__,{init:()=>init});var external_node_fs_=__webpack_require__(3024),external_node_path_=__webpack_require__(6760),log=__webpack_require__(5233);function starterHank(name){const codon=(id,title,handoff)=>({id,name:title,model:"anthropic/claude-haiku-4-5",continuationMode:"fresh",promptFile:`prom\
pts/${id}.md`,checkpointedFiles:[handoff]}),hank={meta:{name,version:"1.0.0",description:"Surveys a project, then suggests what to improve first."},overrides:{budget:{maxDollars:2}},hank:[codon("survey","Survey the project","survey.md"),{...codon("advise","Suggest improvements","advice.md"),outputFiles:[{copy:["advice.md"]}]}]},tools=["Read","Glob","Grep","Write"],sidecar={version:1,steps:{survey:{handoff:"survey.md",tools},advise:{handoff:"advice.md",tools}}};return{"hank.json":`${JSON.stringify(
hank,null,2)}
`,"hank.ci.json":`${JSON.stringify(sidecar,null,2)}
`,"prompts/survey.md":"Look through the project in <%DATA_DIR%>. If `pull-request/diff.patch` exists, start with the files that it changes.\n\nWrite `survey.md` for a reader who will not see this conversation. Say what the project does, how it is laid out, and\nwhich parts look fragile. Give the path of each thing that you mention, and mark a guess as [UNCERTAIN: reason].\n","prompts/advise.md":"Read `survey.md`, and check its claims against the project in <%DATA_DIR%>.\n\nWrite `advice.md`: the t\
hree improvements that matter most, each with its reason and the files that it touches.\n","rehearsal/survey.sh":`# Stands in for the agent under --rehearse. It runs in the workspace, and what it prints is the final message.
set -eu
{
  printf '# Survey\\n\\n'
  (cd read_only_data_source && find . -type f | sort | sed -n 's|^\\./|- |;1,50p')
} > survey.md
echo "Listed the project's files."
`,"rehearsal/advise.sh":`set -eu
files=$(sed -n '/^- /p' survey.md | wc -l)
printf '# Advice\\n\\nThe survey lists %d files. A live run would suggest three improvements here.\\n' $files > advice.md
echo "Wrote the advice."
`}}function starterWorkflow(path,slug){return`name: ${slug}

on: pull_request

permissions:
  contents: write # the checkpoint branch
  pull-requests: write # the comment
  statuses: write # the commit status

# A newer push waits for the run before it, and then reuses the codons that still hold.
concurrency: ${slug}-\${{ github.event.pull_request.number }}

jobs:
  hank:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: { persist-credentials: false }
      - uses: OWNER/hank-action@v1
        with:
          hank: ${JSON.stringify(path)}
        env:
          ANTHROPIC_API_KEY: \${{ secrets.ANTHROPIC_API_KEY }}
`}var wording=__webpack_require__(1096),user_error=__webpack_require__(6983);const DEFAULT_DIR="hanks/starter",USAGE=`Usage: hank init [DIR]

Writes a small hank into DIR (default: ${DEFAULT_DIR}), and a workflow that runs it on pull requests.
If any of those files exists, it writes nothing.
`;async function init(args,{cwd,stdout}){if(args.includes("--help")||args.includes("-h"))return stdout.write(USAGE),0;const[named=DEFAULT_DIR,...rest]=args;if(rest.length>0||named.startsWith("-"))throw new user_error.eb("init takes one directory and no options","see `hank init --help`");const dir=(0,external_node_path_.resolve)(cwd,named),shown=(path,from=cwd)=>(0,external_node_path_.relative)(from,path).replaceAll(external_node_path_.sep,"/")||".",root=repositoryOf(dir)??(shown(dir).startsWith(
"..")?dir:cwd),slug=`hank-${(0,external_node_path_.basename)(dir).toLowerCase().match(/[a-z0-9]+/g)?.join("-")??"starter"}`,workflow=(0,external_node_path_.join)(root,".github/workflows",`${slug}.yml`),files=new Map(Object.entries(starterHank((0,external_node_path_.basename)(dir)||slug)).map(([path,text])=>[(0,external_node_path_.join)(dir,path),text]));files.set(workflow,starterWorkflow(shown(dir,root),slug));try{const taken=[...files.keys()].filter(path=>(0,external_node_fs_.lstatSync)(path,{throwIfNoEntry:!1}));
if(taken.length>0){const names=taken.map(path=>(0,wording.hD)(shown(path))).join(", ");throw new user_error.yo(`nothing was written, because init would overwrite ${names}`,"name another directory")}for(const path of files.keys())(0,external_node_fs_.mkdirSync)((0,external_node_path_.dirname)(path),{recursive:!0});for(const[path,text]of files)(0,external_node_fs_.writeFileSync)(path,text,{flag:"wx"})}catch(error){if(!(0,user_error.$N)(error))throw error;const path=(0,wording.hD)(shown(error.path??
dir));throw new user_error.yo(`cannot write ${path} (${(0,user_error.$N)(error)})`,"name a directory that you can write to")}const argument=/^[\w./-]+$/.test(shown(dir))?shown(dir):`'${shown(dir).replaceAll("'","'\\''")}'`;return stdout.write(`${[...files.keys()].map(path=>`created ${(0,log.TN)(shown(path))}
`).join("")}
Try it, with no key and no cost:
  hank run ${(0,log.TN)(argument)} --rehearse

To run it on pull requests, add the secret ANTHROPIC_API_KEY, and in ${(0,log.TN)(shown(workflow))}
replace OWNER with the account that hosts hank-action.
`),0}function repositoryOf(dir){return(0,external_node_fs_.existsSync)((0,external_node_path_.join)(dir,".git"))?dir:(0,external_node_path_.dirname)(dir)===dir?void 0:repositoryOf((0,external_node_path_.dirname)(dir))}}),1096:((__unused_webpack_module,__webpack_exports__,__webpack_require__)=>{__webpack_require__.d(__webpack_exports__,{au:()=>didYouMean,gP:()=>either,hD:()=>quote,pA:()=>nearest});var fastest_levenshtein__WEBPACK_IMPORTED_MODULE_0__=__webpack_require__(1916);const LONGEST_QUOTE=120,
MOST_CANDIDATES=300;function quote(value){const json=typeof value=="number"?String(value):JSON.stringify(value)??"nothing";return json.length>LONGEST_QUOTE?`${json.slice(0,LONGEST_QUOTE)}\u2026`:json}function either(words){return words.length<2?words.join(""):`${words.slice(0,-1).join(", ")} or ${words.at(-1)}`}function nearest(word,candidates){const plain=text=>text.toLowerCase().replace(/[-_\s]/g,""),typed=plain(word);let best,bound=typed.length<3?1:typed.length<10?3:4,tried=0;for(const candidate of candidates){
if(++tried>MOST_CANDIDATES)break;const meant=plain(candidate);if(Math.abs(meant.length-typed.length)>=bound)continue;const edits=(0,fastest_levenshtein__WEBPACK_IMPORTED_MODULE_0__.Io)(typed,meant);edits<bound&&edits*2<=meant.length&&([best,bound]=[candidate,edits])}return best}function didYouMean(word,candidates){const meant=nearest(word,candidates);return meant===void 0?void 0:`did you mean ${quote(meant)}?`}}),1916:((__unused_webpack_module,exports2)=>{var __webpack_unused_export__;__webpack_unused_export__=
!0,exports2.Io=__webpack_unused_export__=void 0;var peq=new Uint32Array(65536),myers_32=function(a,b){for(var n=a.length,m=b.length,lst=1<<n-1,pv=-1,mv=0,sc=n,i=n;i--;)peq[a.charCodeAt(i)]|=1<<i;for(i=0;i<m;i++){var eq=peq[b.charCodeAt(i)],xv=eq|mv;eq|=(eq&pv)+pv^pv,mv|=~(eq|pv),pv&=eq,mv&lst&&sc++,pv&lst&&sc--,mv=mv<<1|1,pv=pv<<1|~(xv|mv),mv&=xv}for(i=n;i--;)peq[a.charCodeAt(i)]=0;return sc},myers_x=function(b,a){for(var n=a.length,m=b.length,mhc=[],phc=[],hsize=Math.ceil(n/32),vsize=Math.ceil(
m/32),i=0;i<hsize;i++)phc[i]=-1,mhc[i]=0;for(var j=0;j<vsize-1;j++){for(var mv_1=0,pv_1=-1,start_1=j*32,vlen_1=Math.min(32,m)+start_1,k=start_1;k<vlen_1;k++)peq[b.charCodeAt(k)]|=1<<k;for(var i=0;i<n;i++){var eq=peq[a.charCodeAt(i)],pb=phc[i/32|0]>>>i&1,mb=mhc[i/32|0]>>>i&1,xv=eq|mv_1,xh=((eq|mb)&pv_1)+pv_1^pv_1|eq|mb,ph=mv_1|~(xh|pv_1),mh=pv_1&xh;ph>>>31^pb&&(phc[i/32|0]^=1<<i),mh>>>31^mb&&(mhc[i/32|0]^=1<<i),ph=ph<<1|pb,mh=mh<<1|mb,pv_1=mh|~(xv|ph),mv_1=ph&xv}for(var k=start_1;k<vlen_1;k++)peq[b.
charCodeAt(k)]=0}for(var mv=0,pv=-1,start=j*32,vlen=Math.min(32,m-start)+start,k=start;k<vlen;k++)peq[b.charCodeAt(k)]|=1<<k;for(var score=m,i=0;i<n;i++){var eq=peq[a.charCodeAt(i)],pb=phc[i/32|0]>>>i&1,mb=mhc[i/32|0]>>>i&1,xv=eq|mv,xh=((eq|mb)&pv)+pv^pv|eq|mb,ph=mv|~(xh|pv),mh=pv&xh;score+=ph>>>m-1&1,score-=mh>>>m-1&1,ph>>>31^pb&&(phc[i/32|0]^=1<<i),mh>>>31^mb&&(mhc[i/32|0]^=1<<i),ph=ph<<1|pb,mh=mh<<1|mb,pv=mh|~(xv|ph),mv=ph&xv}for(var k=start;k<vlen;k++)peq[b.charCodeAt(k)]=0;return score},distance=function(a,b){
if(a.length<b.length){var tmp=b;b=a,a=tmp}return b.length===0?a.length:a.length<=32?myers_32(a,b):myers_x(a,b)};exports2.Io=distance;var closest=function(str,arr){for(var min_distance=1/0,min_index=0,i=0;i<arr.length;i++){var dist=distance(str,arr[i]);dist<min_distance&&(min_distance=dist,min_index=i)}return arr[min_index]};__webpack_unused_export__=closest})};
