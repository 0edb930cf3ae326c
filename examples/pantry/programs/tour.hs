{-# LANGUAGE AllowAmbiguousTypes #-}
{-# LANGUAGE OverloadedLabels #-}
{-# LANGUAGE ScopedTypeVariables #-}
{-# LANGUAGE TypeApplications #-}

-- | Calls the pantry with every type of its spec. The argument names a file to write.
module Main (main) where

import Control.Exception (ErrorCall (..), handle, throwIO)
import qualified Data.ByteString as Bytes
import Data.List (intercalate, isInfixOf)
import Data.Maybe (fromMaybe)
import Pantry
import qualified Pantry.Baking as Baking
import Pantry.Bracket (keeping)
import qualified Pantry.Cook as Cook
import qualified Pantry.Fridge as Fridge
import Pantry.Options
import qualified Pantry.Shelf as Shelf
import System.Environment (getArgs)
import System.IO (hSetEncoding, stdout, utf8)

caught :: forall e a. IsError e => IO a -> IO String
caught action = handle (pure . errorMessage @e) ("no error" <$ action)

line :: String -> String -> [IO String] -> IO ()
line title between parts = putStrLn . ((title ++ ": ") ++) . intercalate between =<< sequence parts

spaced :: Show a => [a] -> String
spaced = unwords . map show

main :: IO ()
main = do
  hSetEncoding stdout utf8
  [file] <- getArgs
  line "limits" " " [show <$> tally counts | counts <- [[maxBound], [minBound], []]]
  line "overflow" "" [caught @InvalidValueError (tally [maxBound, 1])]
  line "strings" " " [(\text -> "[" ++ text ++ "]") <$> shout (#text :=? given .& Nil) | given <- [Just "", Just "crème 寿司 🍮", Nothing]]
  line "keywords" "; " [case_ "wine" Nil, case_ "ale" (#lambda := 6 .& #end := False .& #data := Unit100G .& Nil)]
  line "bytes" "" [spaced . Bytes.unpack <$> barcode (Bytes.pack [1, 0, 255])]
  line "map" "" [tag (#tags := [("year", 1999), ("jam", 2)] .& Nil)]
  line "any" "" [fromMaybe "?" . fromAny <$> handBack "seven"]
  line "scope" " " [imperial (weigh 56.7), weigh 56.7]
  line "array" "" [maybe "?" spaced . hostArrayToList @Int <$> Baking.totals [[1, 2, 3], [4, 5, 6 :: Int]] 0]
  line "shape" "" [spaced <$> Baking.cut [8, 9] [Just 2, Nothing]]

  shelf <- newShelf "low" (#items := [Item "egg" 2 #piece Nothing, Item "flour" 9 Unit100G (Just 30)] .& Nil)
  Shelf.put shelf (Item "sugar" 3 #cuillere Nothing)
  Shelf.setLabel shelf "top"
  [Just flour, Just egg, tea] <- sequence [Shelf.get shelf 1, Shelf.get shelf "egg", Shelf.get shelf "tea"]
  line "optional" " " (map pure [itemName flour, maybe "?" show (itemEnd flour), maybe "nothing" show (itemEnd egg), maybe "nothing" itemName tea])
  [FindingItem found, FindingBool True] <- mapM (Shelf.find shelf) ["egg", "tea"]
  line "union" " " [pure (itemName found), pure "other"]
  Extremes least most <- Shelf.extremes shelf
  Just (Item _ _ UnitCuillere _) <- lookup "sugar" <$> Shelf.byName shelf
  line "records" " " (map pure [itemName least, itemName most, "cuillère"])
  line "callback" "" [unwords <$> Shelf.where_ shelf (pure . (> 2) . itemCount)]
  line "thrown" "" [handle (\(ErrorCall text) -> pure text) ("?" <$ Shelf.where_ shelf (\_ -> throwIO (ErrorCall "burnt")))]
  bound <- caught @InvalidValueError (Shelf.take shelf "egg" (#count := 0 .& Nil))
  line "errors" "; " $
    [caught @ShortageError (Shelf.take shelf name (#count := 5 .& Nil)) | name <- ["egg", "caviar"]]
      ++ [pure "at least 1" | "at least 1" `isInfixOf` bound]
  Shelf.save shelf file
  absent <- caught @FileError (Shelf.load (file ++ ".absent"))
  line "file" "; " ((describe =<< Shelf.load file) : [pure "missing" | "absent" `isInfixOf` absent])
  let door = (fridgeOptions "door") {fridgeDegrees = 2.5, fridgeItems = Just [Item "milk" 1 #piece Nothing]}
  fridge <- keeping (create door)
  let boiling = (Cook.subclass "Boiler") {Cook.onPrepare = Just (\_ item -> pure ("boiled " ++ itemName item))}
  cooks <- sequence [newCook Nil, newCook (#overrides := boiling .& Nil)]
  line "subclass" "; " ([Cook.serve cook fridge | cook <- cooks] ++ [show <$> Fridge.degrees fridge])

  Fridge.setDegrees fridge 6.5
  line "attribute" "" [show <$> Fridge.degrees fridge]
  -- Lists are values here, so a change is an assignment, and `names` has no setter.
  Fridge.setNotes fridge . (++ ["buy milk"]) =<< Fridge.notes fridge
  Fridge.setPrices fridge [("milk", 90 :: Int)]
  line "live" "; " [unwords <$> Fridge.notes fridge, maybe "?" show . lookup "milk" <$> Fridge.prices fridge, pure "names are fixed"]
  let boast self item = inherited self >>= \base -> ("very " ++) <$> Cook.prepare base item
  boaster <- newCook (#overrides := (Cook.subclass "Boaster") {Cook.onPrepare = Just boast} .& Nil)
  line "inherited" "" [Cook.serve boaster fridge]
  Fridge.setBelow fridge shelf >> Shelf.setBelow shelf fridge
  (upper, lower, cook) <- deepCopySharingOverrides (fridge, shelf, boaster)
  Fridge.setLabel fridge "emptied"
  let sharing :: Fridge -> Shelf -> IO String
      sharing above under = (\next -> if next == Just under then "shared" else "?") <$> Fridge.below above
  line "copy" "; " [unwords <$> sequence [Fridge.label upper, Shelf.label lower], sharing upper lower, Cook.serve cook upper]
  (upper', lower') <- fromBytes @(Fridge, Shelf) =<< toBytes (upper, lower)
  line "bytes" "; " [unwords <$> ((:) <$> Fridge.label upper' <*> Fridge.notes upper'), sharing upper' lower']
