-- | The binding's own tests. Arguments pick the tests whose names contain one of them.
module Main (main) where

import qualified Arrays
import qualified Blocks
import Harness (runTests)
import qualified HostCode
import qualified Objects
import qualified Ownership
import qualified Scopes
import qualified Training

main :: IO ()
main =
  runTests . concat $
    [Arrays.tests, Scopes.tests, Ownership.tests, HostCode.tests, Blocks.tests, Objects.tests, Training.tests]
