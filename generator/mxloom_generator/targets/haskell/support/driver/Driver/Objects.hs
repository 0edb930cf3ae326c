
-- | The objects that the driver keeps for the suite, by number.
module Driver.Objects (Objects, noObjects, findObject, numberObject, dropObject) where

import Data.Map.Strict (Map)
import qualified Data.Map.Strict as Map
import MXLoom (Object)

data Objects = Objects !Int !(Map Int Object) !(Map Object Int)

noObjects :: Objects
noObjects = Objects 1 Map.empty Map.empty

findObject :: Int -> Objects -> Maybe Object
findObject number (Objects _ byNumber _) = Map.lookup number byNumber

numberObject :: Object -> Objects -> (Objects, Int)
numberObject object kept@(Objects next byNumber numbers) = case Map.lookup object numbers of
  Just number -> (kept, number)
  Nothing ->
    (Objects (next + 1) (Map.insert next object byNumber) (Map.insert object next numbers), next)

dropObject :: Int -> Objects -> Maybe Objects
dropObject number (Objects next byNumber numbers) = do
  object <- Map.lookup number byNumber
  pure (Objects next (Map.delete number byNumber) (Map.delete object numbers))
