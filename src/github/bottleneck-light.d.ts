/** The build without Redis, which Octokit's plugins use too. The package gives types only for its main entry. */
declare module "bottleneck/light.js" {
  import Bottleneck from "bottleneck";
  export default Bottleneck;
}
