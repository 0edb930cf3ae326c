{-# LANGUAGE FlexibleContexts #-}
{-# LANGUAGE MonoLocalBinds #-}
{-# LANGUAGE OverloadedLabels #-}
{-# LANGUAGE TypeApplications #-}

-- | Arrays, arithmetic, arguments and errors.
module Arrays (tests) where

import Control.Exception (try)
import qualified Data.ByteString as Bytes
import Data.Int (Int32, Int64, Int8)
import qualified Data.Map as Map
import Data.Word (Word8)
import Foreign.ForeignPtr (mallocForeignPtrArray, withForeignPtr)
import Foreign.Marshal.Array (peekArray, pokeArray)
import GHC.Stack
import Harness
import MXLoom
import qualified MXLoom.Autograd as Autograd
import qualified MXLoom.Context as Context
import qualified MXLoom.ND as ND
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.Optimizer as Optimizer
import qualified MXLoom.RowSparseNDArray as RowSparseNDArray
import qualified MXLoom.Sym as Sym
import qualified MXLoom.Symbol as Symbol

roundTrip :: (Element e, Eq e, Show e) => DType -> [e] -> IO ()
roundTrip dtype elements = do
  array <- NDArray.fromList [1, length elements] elements
  NDArray.dtype array `shouldReturn` dtype
  NDArray.toList array `shouldReturn` elements
  copy <- NDArray.toArray array
  (hostArrayDType copy, hostArrayShape copy) `shouldBe` (dtype, [1, length elements])

doubledPlusOne :: (Tensor t, Term t t) => t -> IO t
doubledPlusOne x = (2 :: Integer) .* x .+ (1 :: Double)

thisLine :: HasCallStack => Int
thisLine = sum (map (srcLocStartLine . snd) (take 1 (getCallStack callStack)))

tests :: [Test]
tests =
  [ ( "every dtype crosses unchanged",
      do
        roundTrip @Float #float32 [0.1, -3e38]
        roundTrip @Double #float64 [0.1, 5e-324]
        roundTrip #float16 [Half 0x3c00, Half 0xfbff]
        roundTrip @Word8 #uint8 [minBound, maxBound]
        roundTrip @Int32 #int32 [minBound, maxBound]
        roundTrip @Int8 #int8 [minBound, maxBound]
        roundTrip @Int64 #int64 [minBound, maxBound]
        roundTrip @Int #int64 [minBound, maxBound]
        roundTrip #bool [True, False, True]
    ),
    ( "halves widen as the runtime widens them",
      do
        let halves = map Half [0, 1, 0x3ff, 0x400, 0x3555, 0x7bff, 0x7c00, 0xc000]
        (NDArray.toList =<< NDArray.fromList [8] halves) `shouldReturn` map halfToFloat halves
    ),
    ( "buffers go in and come out",
      do
        buffer <- mallocForeignPtrArray 4
        withForeignPtr buffer (`pokeArray` [1, 2, 3, 4 :: Float])
        doubled <- NDArray.toArray =<< NDArray.fromArray (hostArrayFromBuffer [2, 2] buffer 4) .* 2
        Just (result, count) <- pure (hostArrayToBuffer @Float doubled)
        withForeignPtr result (peekArray count) `shouldReturn` [2, 4, 6, 8]
        hostArrayToList @Double doubled `shouldBe` Nothing
    ),
    ( "nested lists give their shape, and misfits are refused",
      do
        (NDArray.shape =<< ND.array [[[1, 2, 3]], [[4, 5, 6]]] Nil) `shouldReturn` [2, 1, 3]
        failsWith @InvalidValueError "2 and 1" (ND.array [[1, 2], [3]] Nil)
        failsWith @InvalidValueError "[2,2] does not fit 1" (NDArray.fromList @Float [2, 2] [1])
        failsWith @InvalidValueError "[-1,-1]" (NDArray.fromList @Float [-1, -1] [1])
    ),
    ( "arithmetic chains, on either side and in place",
      do
        x <- ND.array [1, 2, 4] Nil
        x .* x .+ 1 `shouldHold` [2, 5, 17]
        8 ./ x .- x .** 2 `shouldHold` [7, 0, -14]
        x .% 3 `shouldHold` [1, 2, 1]
        2 .< x `shouldHold` [0, 0, 1]
        x ./= 2 `shouldHold` [1, 0, 1]
        x += x .* 2
        x //= 6
        pure x `shouldHold` [0.5, 1, 2]
    ),
    ( "a number beside integers is not truncated",
      do
        x <- NDArray.fromList @Int32 [3] [1, 2, 3]
        x .* 0.5 `shouldHold` [0.5, 1, 1.5]
        x .== 1.5 `shouldHold` [0, 0, 0]
        1.5 .> x `shouldHold` [1, 0, 0]
        x .** (-1) `shouldHold` [1, 0.5, 1 / 3]
        (NDArray.dtype =<< x .+ 1) `shouldReturn` #int32
        bytes <- NDArray.fromList @Word8 [2] [51, 255]
        bytes ./ 255 `shouldHold` [0.2, 1]
        bytes .+ 300 `shouldHold` [351, 555]
        bytes .> (-1) `shouldHold` [1, 1]
        failsWith @InvalidValueError "int32 cannot hold 0.5" (x *= 0.5)
        x *= 2
        x *= 0.5
        pure x `shouldHold` [1, 2, 3]
        graph <- Sym.var "a" (#dtype := #int32 .& Nil) .* 0.5
        [result] <- Symbol.eval graph (#inputs := [("a", x)] .& Nil)
        pure result `shouldHold` [0.5, 1, 1.5]
    ),
    ( "an operator's result needs no annotation wherever it goes",
      do
        a <- ND.array [1, 2] Nil
        NDArray.assign a =<< (a .+ a)
        NDArray.assign a =<< (1 .- a .* 2)
        NDArray.setAt a [0] =<< (NDArray.getAt a [1] .* 2)
        (a +=) =<< (pure a .+ 1)
        pure a `shouldHold` [-27, -13]
        ((.+ 1) =<< (2 .* a)) `shouldHold` [-53, -25]
        (ND.maximum 0 =<< (0 .- a)) `shouldHold` [27, 13]
        (flip ND.array Nil =<< Autograd.pause Nil (a .+ 1)) `shouldHold` [-26, -12]
        (NDArray.getAt a . (: []) =<< (ND.array [1] Nil .- 1)) `shouldHold` [-27]
        doubledPlusOne a `shouldHold` [-53, -25]
        node <- Sym.var "a" Nil
        (Symbol.listArguments =<< Sym.maximum 0 =<< doubledPlusOne node) `shouldReturn` ["a"]
    ),
    ( "show gives the values",
      do
        x <- ND.array [1.5, 2] Nil
        show [x] `shouldBe` "[[1.5 2. ]\n<NDArray 2 @cpu(0)>]"
        gone <- withObject (ND.ones [1] Nil) pure
        show gone `shouldBe` "<disposed>"
    ),
    ( "writes and copies leave gradients right",
      do
        w <- ND.array [1] Nil
        NDArray.attachGrad w Nil
        let gradientOf y = NDArray.backward y Nil >> NDArray.grad w >>= maybe (fail "none") pure
        h <- ND.array [2] Nil
        y <- Autograd.record Nil (w .* h)
        h += 10
        NDArray.setAt h [0] 7
        gradientOf y `shouldHold` [2]
        written <- Autograd.record Nil $ do
          t <- ND.zeros [2, 2] Nil
          row <- NDArray.getAt t [0]
          NDArray.setAt row [1] =<< w .* 3
          NDArray.sum t Nil .+ w
        gradientOf written `shouldHold` [4]
        (gradientOf =<< Autograd.record Nil (ND.array w Nil .* 2 .+ NDArray.copy w)) `shouldHold` [3]
        x <- ND.array [[0, 1, 2], [3, 4, 5]] Nil
        positions <- mapM (`ND.array` Nil) [[0, 1], [2, 1]]
        NDArray.getAt x positions `shouldHold` [2, 4]
        NDArray.setAt x positions [8, 9]
        pure x `shouldHold` [0, 1, 8, 3, 9, 5]
    ),
    ( "symbols have the same arithmetic",
      do
        a <- Sym.var "a" Nil
        graph <- 0.5 .- a .* 127.5
        x <- ND.ones [1] Nil
        [result] <- Symbol.eval graph (#inputs := [("a", x)] .& Nil)
        pure result `shouldHold` [-127]
    ),
    ( "indexing reads views and writes",
      do
        x <- ND.array [[1, 2, 3], [4, 5, 6]] Nil
        NDArray.getAt x [1, -1] `shouldHold` [6]
        NDArray.getAt x [NDArray.whole, NDArray.range 1 3] `shouldHold` [2, 3, 5, 6]
        row <- NDArray.getAt x [0]
        NDArray.assign row [7, 8, 9]
        NDArray.setAt x [NDArray.whole, NDArray.at 1] 0
        pure x `shouldHold` [7, 0, 9, 4, 0, 6]
        failsWith @InvalidIndexError "2" (NDArray.getAt x [2])
    ),
    ( "arguments come in any order, and may be left out at run time",
      do
        x <- ND.array [[1, 2], [3, 4]] Nil
        ND.sum (#axis := 0 .& #data := x .& Nil) `shouldHold` [4, 6]
        ND.sum (#data := x .& #axis :=? Just [1] .& Nil) `shouldHold` [3, 7]
        ND.sum (#data := x .& #axis :=? Nothing .& Nil) `shouldHold` [10]
        sgd <- Optimizer.create "sgd" (#settings := Map.singleton "learning_rate" 0.25 .& Nil)
        Optimizer.learningRate sgd `shouldReturn` 0.25
    ),
    ( "results of several forms give their arrays",
      do
        x <- ND.array [[1, 2]] Nil
        parts <- ND.sliceChannel (#data := x .& #num_outputs := 2 .& Nil)
        mapM NDArray.toScalar (allArrays parts) `shouldReturn` [1, 2]
        failsWith @InvalidValueError "got 2" (onlyArray parts)
    ),
    ( "objects keep their class",
      do
        dense <- ND.array [[0], [1]] Nil
        downcast @RowSparseNDArray dense `shouldBe` Nothing
        Just sparse <- downcast @RowSparseNDArray <$> NDArray.tostype dense #row_sparse
        RowSparseNDArray.indices sparse `shouldHold` [1]
        RowSparseNDArray.shape sparse `shouldReturn` [2, 1]
        (`shouldContain` "NDArray") =<< describe dense
        (Context.deviceId =<< cpu 1) `shouldReturn` 1
    ),
    ( "text crosses unchanged, and arrays load from bytes",
      withFolder $ \folder -> do
        x <- ND.array [1, 2] Nil
        ND.save (folder ++ "/x.params") [("größe \x1F600", x)]
        bytes <- Bytes.readFile (folder ++ "/x.params")
        [(name, copy)] <- namedArrays =<< ND.loadFrombuffer bytes
        name `shouldBe` "größe \x1F600"
        pure copy `shouldHold` [1, 2]
        failsWith @MXNetError "" (ND.loadFrombuffer Bytes.empty)
    ),
    ( "an error has its kind, its ancestors and the caller's place",
      do
        failsWith @FileError "no-such-file" (ND.load "no-such-file")
        failsWith @MXNetError "no-such-file" (ND.load "no-such-file")
        failsWith @FileError "no-such-file" (try @InvalidValueError (ND.load "no-such-file"))
        (line, Left thrown) <- (,) thisLine <$> try @MXNetError (ND.load "no-such-file")
        map (srcLocStartLine . snd) (getCallStack (errorCallStack thrown)) `shouldBe` [line]
        show thrown `shouldContain` "FileError: "
    ),
    ( "a node remembers the line that made it",
      do
        a <- Sym.var "a" Nil
        (line, nodes) <- (,) thisLine <$> sequence [Sym.relu (#data := a .& Nil), a .+ 1]
        Just origins <- sequence <$> mapM Symbol.origin nodes
        mapM_ (`shouldContain` "Arrays.hs:" ++ show line) origins
    )
  ]
